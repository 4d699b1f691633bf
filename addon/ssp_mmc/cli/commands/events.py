from argparse import Namespace

from ...operations.events import EVENT_COLUMNS, review_events
from ..inputs import viewing
from ..output import table_file


def run(args: Namespace) -> None:
    with viewing(args) as view:
        snapshot = view.cards(view.find(args.search))
    with table_file(args, EVENT_COLUMNS) as file:
        file.writelines(map(bytes.decode, review_events(snapshot)))
