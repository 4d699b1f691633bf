"""The Catch up tab counts the same due cards for a session as for spreading."""

import time

import pytest

from sample_collection import Row
from ssp_mmc.memory.revlog import LEARN
from ssp_mmc.operations.catch_up import preview_catch_up
from ssp_mmc.report.backlog_view import catch_up_section
from ssp_mmc.report.page import as_text
from ssp_mmc.report.plan_view import plan_sections


@pytest.mark.parametrize(("search", "due"), [("", 295), ("deck:Default", 195)])
def test_a_session_and_spreading_count_alike(sample, search, due):
    cards = sample.add_studied(200, due=-5)
    sample.add_studied(100, seed=1, due=-5, did=sample.col.decks.id("Other"))
    in_steps = {"type": 1, "queue": 1, "due": int(time.time()) - 60, "ivl": 0}
    sample.add_many([([Row(1, 1, LEARN, -60)], in_steps)] * 10)
    sample.col.sched.bury_cards(cards[:10])
    filtered = sample.col.sched.get_or_create_filtered_deck(0)
    filtered.name = "Cram"
    del filtered.config.search_terms[1:]
    filtered.config.search_terms[0].search = "cid:" + ",".join(map(str, cards[10:15]))
    sample.col.sched.add_or_update_filtered_deck(filtered)
    sample.switch_on(keeps_up=False)

    view = sample.view()
    session_page = as_text([catch_up_section(preview_catch_up(view, search), view.clock.date)])
    spreading_page = as_text(plan_sections(sample.spread(search=search)))
    left = preview_catch_up(sample.view(), search).backlog.due
    assert left < due
    assert f"Due now: {due} cards." in session_page
    assert f"Due now: {due} cards. Afterwards, {left} of them" in spreading_page
