from argparse import Namespace

from ...collection.rollback import last_record, plan_rollback
from ...collection.study import Study
from ...collection.writing import apply_plan
from ...report import wording
from ...report.plan_view import skip_notes
from ..opening import writing
from ..output import tell
from .reschedule import plan_json


def run(args: Namespace) -> None:
    with writing(args.collection) as col:
        study = Study(col)
        plan = plan_rollback(study, last_record(study))
        restored = apply_plan(study.col, plan).moved
    lines = [f"Restored the dates of {wording.cards(restored)}.", *skip_notes(plan)]
    tell(args, plan_json(plan) | {"cards_moved": restored}, "\n".join(lines))
