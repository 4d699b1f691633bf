from argparse import Namespace

from ...operations.collection import CollectionView
from ...operations.rollback import plan_last_rollback
from ...report import wording
from ...report.plan_view import skip_notes
from ...storage.folder import folder_of
from ..opening import reading, write_plan
from ..output import tell
from .reschedule import plan_json


def run(args: Namespace) -> None:
    with reading(args.collection, to_write=True) as col:
        plan = plan_last_rollback(CollectionView(col, folder=folder_of(args.collection)))
    restored = write_plan(args.collection, plan)
    lines = [*plan.faults, f"Restored the dates of {wording.cards(restored)}.", *skip_notes(plan)]
    tell(args, plan_json(plan) | {"cards_moved": restored}, "\n".join(lines))
