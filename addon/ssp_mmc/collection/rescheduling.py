"""Plans that follow the policy, hand cards back to Anki, or ease a backlog. None of them writes."""

from collections.abc import Callable

import numpy as np
from anki.utils import ids2str

from ..memory.arrays import Array
from ..planning.diary import Diary
from ..planning.plan import Plan
from ..planning.relief import Cost
from ..translation import _
from .draft import Draft
from .presets import Preset
from .study import Study
from .tables import HOME_DECK


def plan_reschedule(
    study: Study,
    card_ids: Array | None = None,
    *,
    override_manual: bool = False,
    catch_up: bool = True,
) -> Plan:
    draft = Draft(study, card_ids, override_manual=override_manual)
    draft.skip_exam_cards()
    draft.diary.follow_policy(catch_up=catch_up)
    return draft.plan(_("Reschedule"))


def plan_hand_back(study: Study, preset: Preset) -> Plan:
    """The dates that Anki's own scheduler would have given at each card's last answer."""
    assert study.col.db
    decks = [deck for other in study.presets if other.id == preset.id for deck in other.deck_ids]
    ids = study.col.db.list(
        f"select id from cards where {HOME_DECK} in {ids2str(decks)} order by id"
    )
    draft = Draft(study, np.array(ids, np.int64))
    for group in draft.groups:
        baseline = group.preset.baseline
        model = study.model(group.preset)
        days = (
            model.days_until(baseline.retention, group.state(model).stability)
            if baseline.is_fsrs
            else group.sm2_interval
        )
        draft.ideal[group.rows] = np.clip(
            np.rint(np.nan_to_num(days)), 1, baseline.options.max_interval
        )
    draft.diary.follow_policy()
    return draft.plan(_("Stop using SSP-MMC"))


def plan_relief(
    study: Study,
    card_ids: Array | None,
    title: str,
    tool: Callable[[Diary, Cost], None],
    *,
    override_manual: bool = False,
) -> Plan:
    draft = Draft(study, card_ids, override_manual=override_manual)
    draft.skip_exam_cards()
    tool(draft.diary, draft.cost)
    return draft.plan(title)
