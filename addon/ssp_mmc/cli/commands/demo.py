from argparse import Namespace
from dataclasses import replace

from ...collection.rescheduling import plan_reschedule
from ...collection.sample import add_sample_cards
from ...collection.study import Study
from ...collection.writing import apply_plan
from ...report.comparison import compare
from ...report.comparison_view import comparison_section
from ...report.page import as_text
from ...report.plan_view import plan_sections
from ..opening import creating
from ..output import tell
from .reschedule import plan_json


def run(args: Namespace) -> None:
    with creating() as col:
        add_sample_cards(col)
        study = Study(col, lambda preset: replace(preset.settings, enabled=True))
        plan = plan_reschedule(study)
        apply_plan(col, plan)
        preset = study.busiest_preset()
        tuning = study.tuning(preset)
        measured = study.measure(preset)
    comparison = compare(tuning, tuning.problem.world(measured.deck))
    opening = (
        f"A made-up collection, studied for a year under Anki's SM-2: {measured.deck.studied:,} "
        f"cards, {measured.answers:,} answers."
    )
    sections = [*plan_sections(plan), comparison_section(comparison, with_charts=False)]
    tell(args, plan_json(plan) | comparison.to_json(), f"{opening}\n\n{as_text(sections)}")
