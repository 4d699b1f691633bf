from argparse import Namespace

import numpy as np

from ...operations.states import CardStates, card_states
from ..inputs import viewing
from ..output import write_table


def run(args: Namespace) -> None:
    with viewing(args) as view:
        states = card_states(view, view.find(args.search))
    columns = (np.round(column, 7).tolist() for column in states)
    write_table(args, CardStates._fields, zip(*columns, strict=True), cards=len(states.card_id))
