from argparse import Namespace

from ...collection.rollback import last_record, plan_rollback
from ...collection.writing import apply_plan
from ...report import wording
from ...report.plan_view import skip_notes
from ..inputs import studying
from ..output import tell
from .reschedule import plan_json


def run(args: Namespace) -> None:
    with studying(args, write=True) as study:
        plan = plan_rollback(study, last_record(study))
        restored = apply_plan(study.col, plan).moved
    lines = [f"Restored the dates of {wording.cards(restored)}.", *skip_notes(plan)]
    tell(args, plan_json(plan) | {"cards_moved": restored}, "\n".join(lines))
