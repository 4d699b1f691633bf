from argparse import Namespace

from ...report.events import EVENT_COLUMNS, review_events
from ..inputs import studying
from ..output import write_table


def run(args: Namespace) -> None:
    with studying(args) as study:
        snapshot = study.snapshot(study.find(args.search))
    write_table(args, EVENT_COLUMNS, review_events(snapshot))
