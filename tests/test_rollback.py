"""Dates, settings and the record change together, whatever the order."""

import numpy as np
import pytest

from ssp_mmc.dates.plan import Skip
from ssp_mmc.errors import CancelledError, UserError
from ssp_mmc.operations.exam import plan_end_of_exams
from ssp_mmc.operations.reschedule import plan_reschedule
from ssp_mmc.operations.rollback import plan_rollback
from ssp_mmc.operations.stop import plan_stop
from ssp_mmc.operations.sync import before_sync
from ssp_mmc.storage.folder import folder_of
from ssp_mmc.storage.records import list_records


@pytest.fixture
def cards(sample):
    made = sample.add_studied(200)
    sample.switch_on()
    return made


def state(sample):
    return sample.cards(), sample.settings()


def cancel(_done, _total):
    raise CancelledError


def assert_nothing_to_roll_back(sample):
    with pytest.raises(UserError, match="no reschedule"):
        sample.roll_back()


def newest_record(sample):
    return list_records(folder_of(sample.path))[0]


def test_rollback_after_a_restart_spares_cards_that_changed_since(sample):
    cards = sample.add_studied(200, due=3000)
    sample.switch_on()
    before = sample.cards()
    sample.reschedule()
    sample.reopen()
    sample.answer(cards[0], 3)
    sample.col.sched.set_due_date(cards[1:2], "3")
    sample.col.db.execute("update cards set due = due + 1 where id = ?", cards[2])
    sample.col.remove_cards_and_orphaned_notes(cards[3:4])
    changed = sample.cards()[:3]
    skipped = {Skip.ANSWERED_SINCE: 2, Skip.MOVED_SINCE: 1, Skip.DELETED: 1}
    assert sample.roll_back().skipped == skipped
    assert sample.cards() == changed + before[4:]


def test_what_was_undone_cannot_be_rolled_back(sample, cards):
    before = sample.cards()
    sample.reschedule()
    sample.delay(3)
    sample.col.undo()
    sample.col.undo()
    assert_nothing_to_roll_back(sample)
    assert sample.cards() == before


def test_an_undone_rollback_can_be_done_again(sample, cards):
    before = sample.cards()
    sample.reschedule()
    sample.roll_back()
    sample.col.undo()
    sample.roll_back()
    assert sample.cards() == before


def test_a_restored_file_has_nothing_to_roll_back(sample, cards):
    sample.reopen()
    earlier = sample.path.read_bytes()
    sample.reschedule()
    sample.delay(3)
    before_sync(sample.col)
    sample.close().write_bytes(earlier)
    sample.reopen()
    assert_nothing_to_roll_back(sample)


def test_an_older_record_rolls_back_from_under_a_later_one(sample, cards):
    before = {row[0]: row for row in sample.cards()}
    moved = sample.reschedule().moves.card_id
    record = newest_record(sample)
    sample.delay(3)
    sample.apply(plan_rollback(sample.view(), record))
    assert all(row == before[row[0]] for row in sample.cards() if row[0] in moved)


def test_a_damaged_record_is_named_and_older_ones_work(sample, cards):
    before = {row[0]: row for row in sample.cards()}
    moved = sample.reschedule().moves.card_id
    sample.delay(3)
    newest_record(sample).path.write_bytes(b"PK\x03\x04 cut")
    assert "damaged" in sample.roll_back().faults[0]
    assert all(row == before[row[0]] for row in sample.cards() if row[0] in moved)


@pytest.mark.parametrize(
    ("change", "cause"), [({"version": 99}, "newer"), ({"created": 5}, "another collection")]
)
def test_unusable_records_are_refused_by_name(sample, cards, change, cause):
    sample.reschedule()
    before = sample.cards()
    path = newest_record(sample).path
    with np.load(path) as stored:
        content = dict(stored)
    np.savez(path, **content | change)
    with pytest.raises(UserError, match=cause):
        sample.roll_back()
    assert sample.cards() == before


def test_records_of_release_1_roll_back_with_their_exam(release_1):
    release_1.roll_back()
    assert release_1.cards() == release_1.stages["rescheduled"]
    assert release_1.view().presets.exams == []
    release_1.roll_back()
    assert release_1.cards() == release_1.stages["before"]
    assert_nothing_to_roll_back(release_1)


class Prediction:
    """What a user expects: each state has those to which rollbacks lead, and undo walks a line."""

    def __init__(self, now):
        self.line = [(now, ())]
        self.place = 0

    @property
    def now(self):
        return self.line[self.place][0]

    @property
    def earlier(self):
        return self.line[self.place][1]

    def step(self, now, earlier):
        self.line[self.place + 1 :] = [(now, earlier)]
        self.place += 1

    def forget_undo(self):
        self.line = [self.line[self.place]]
        self.place = 0


def random_plan(sample, rng):
    view = sample.view()
    if not sample.settings().enabled:
        return None
    if view.presets.exams and rng.random() < 0.5:
        return plan_end_of_exams(view, view.presets.exams[:1])
    days = int(rng.integers(2, 6))
    planners = [
        lambda: plan_reschedule(view),
        lambda: sample.plan_delay(days),
        lambda: sample.plan_exam(days=int(rng.integers(5, 30))),
        lambda: plan_stop(view),
    ]
    return planners[rng.integers(len(planners))]()


@pytest.mark.parametrize("seed", range(8))
def test_random_sequences_end_where_the_user_expects(sample, cards, seed):
    rng = np.random.default_rng(seed)
    sample.reopen()
    expected = Prediction(state(sample))
    actions = ["apply", "apply", "cancel", "undo", "undo", "redo", "roll back", "restart", "crash"]
    for action in rng.choice(actions, 70):
        plan = random_plan(sample, rng) if action in ("apply", "cancel") else None
        if action == "apply" and plan and not plan.is_empty:
            sample.apply(plan)
            assert state(sample) != expected.now
            expected.step(state(sample), (*expected.earlier, expected.now))
        elif action == "cancel" and plan and len(plan.moves):
            with pytest.raises(CancelledError):
                sample.apply(plan, progress=cancel)
            expected.step(expected.now, expected.earlier)
        elif action == "undo" and expected.place:
            sample.col.undo()
            expected.place -= 1
        elif action == "redo" and sample.col.undo_status().redo:
            sample.col.redo()
            expected.place += 1
        elif action == "roll back" and expected.earlier:
            sample.roll_back()
            expected.step(expected.earlier[-1], expected.earlier[:-1])
        elif action == "roll back":
            assert_nothing_to_roll_back(sample)
        elif action in ("restart", "crash"):
            if action == "restart":
                before_sync(sample.col)
            sample.reopen()
            expected.forget_undo()
        assert state(sample) == expected.now
