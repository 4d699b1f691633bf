from argparse import Namespace

from ...operations.files import viewing_file, write_plan
from ...operations.rollback import plan_last_rollback
from ...report import wording
from ...report.plan_view import skip_notes
from ..output import print_result
from .reschedule import plan_json


def run(args: Namespace) -> None:
    with viewing_file(args.collection, lambda preset: preset, to_write=True) as view:
        plan = plan_last_rollback(view)
    restored = write_plan(args.collection, plan)
    lines = [*plan.faults, f"Restored the dates of {wording.cards(restored)}.", *skip_notes(plan)]
    if plan.ends_sessions:
        lines.append("The exam session's cards are back in their decks.")
    print_result(args, plan_json(plan) | {"cards_moved": restored}, "\n".join(lines))
