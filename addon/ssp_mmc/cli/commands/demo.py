from argparse import Namespace
from dataclasses import replace

from ...anki_io.opening import creating
from ...cards.preset import Preset
from ...operations.apply import apply_plan
from ...operations.collection import CollectionView
from ...operations.demo import add_sample_cards
from ...operations.reschedule import plan_reschedule
from ...operations.solve import measure_preset, policies_of
from ...report.comparison_view import comparison_sections
from ...report.page import as_text
from ...report.plan_view import plan_sections
from ...research.comparison import compare
from ...simulation.world import FIVE_YEARS
from ..output import print_result
from .reschedule import plan_json


def run(args: Namespace) -> None:
    with creating() as col:
        add_sample_cards(col)
        view = CollectionView(col, Preset.switched_on)
        plan = plan_reschedule(view)
        apply_plan(col, plan, undoable=False)
        preset = view.busiest_preset()
        policies = policies_of(view, preset)
        measured = measure_preset(view, preset)
    comparison = compare(
        policies, replace(measured.problem(preset).world(measured.cards), days=FIVE_YEARS)
    )
    opening = (
        f"A made-up collection, studied for a year under Anki's SM-2: {measured.cards.studied:,} "
        f"cards, {measured.answers:,} answers."
    )
    sections = [*plan_sections(plan), *comparison_sections(comparison, with_charts=False)]
    print_result(args, plan_json(plan) | comparison.to_json(), f"{opening}\n\n{as_text(sections)}")
