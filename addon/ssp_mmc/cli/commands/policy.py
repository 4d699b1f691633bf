import sys
from argparse import Namespace

from ...report.policy_view import policy_grid
from ..inputs import subject_from
from ..output import write_table


def run(args: Namespace) -> None:
    with subject_from(args) as subject:
        policy = subject.policies().for_steps(
            fewer=bool(subject.preset and subject.preset.has_fewer_steps)
        )
    if not policy.chosen.reached:
        print(
            "ssp-mmc: within this retention floor and ceiling you cannot remember as much as now, "
            "so these are the nearest intervals.",
            file=sys.stderr,
        )
    difficulty, stability, days = policy_grid(policy)
    write_table(
        args,
        ("difficulty", "stability", "interval"),
        zip(difficulty.round(6).flat, stability.round(8).flat, days.astype(int).flat, strict=True),
        price=policy.chosen.price,
        matched=policy.chosen.reached,
        iterations=policy.matrix.iterations,
        residual=policy.matrix.residual,
    )
