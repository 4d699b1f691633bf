import sys
from argparse import Namespace

from ...report.policy_view import policy_grid
from ..inputs import subject_from
from ..output import write_table


def run(args: Namespace) -> None:
    with subject_from(args) as subject:
        tuning = subject.tuning()
    if not tuning.chosen.reached:
        print(
            "ssp-mmc: the retention floor or ceiling prevents a match; this is the nearest policy.",
            file=sys.stderr,
        )
    difficulty, stability, days = policy_grid(tuning)
    write_table(
        args,
        ("difficulty", "stability", "interval"),
        zip(difficulty.round(6).flat, stability.round(8).flat, days.astype(int).flat, strict=True),
        price=tuning.chosen.price,
        matched=tuning.chosen.reached,
        iterations=tuning.matrix.iterations,
        residual=tuning.matrix.residual,
    )
