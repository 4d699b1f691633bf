from argparse import Namespace

from ...operations.events import EVENT_COLUMNS, review_events
from ..inputs import viewing
from ..output import write_table


def run(args: Namespace) -> None:
    with viewing(args) as view:
        snapshot = view.cards(view.find(args.search))
    write_table(args, EVENT_COLUMNS, review_events(snapshot))
