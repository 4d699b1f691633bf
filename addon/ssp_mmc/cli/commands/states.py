from argparse import Namespace

import numpy as np

from ...collection.states import CardStates, card_states
from ..inputs import studying
from ..output import write_table


def run(args: Namespace) -> None:
    with studying(args) as study:
        states = card_states(study, study.snapshot(study.find(args.search)))
    columns = (np.round(column, 7).tolist() for column in states)
    write_table(args, CardStates._fields, zip(*columns, strict=True), cards=len(states.card_id))
