from argparse import Namespace
from dataclasses import replace
from datetime import date
from math import inf

from ...calibration.calibrate import calibrate
from ...errors import UserError, require_between
from ...report.comparison_view import comparison_sections
from ...report.page import Section, as_document, as_text
from ...report.policy_view import policy_section
from ...research.comparison import (
    PAPER_SETTINGS,
    Comparison,
    compare,
    compare_as_in_paper,
    compare_for_exam,
)
from ...research.paper import paper_world
from ...settings import MOST_MINUTES
from ...simulation.world import FIVE_YEARS, DailyLimits, World
from ..inputs import Subject, exam_from, has_exam, settings_from, subject_from
from ..output import print_result

MOST_CARDS = 2_000_000
MOST_DAYS = 7300


def run(args: Namespace) -> None:
    if args.scenario:
        if has_exam(args) or args.match or args.preset or args.priority:
            raise UserError("--scenario takes no exam, --match, --preset or --priority.")
        unbudgeted = Namespace(**vars(args) | {"minutes_per_day": None})
        comparison = compare_as_in_paper(
            _with_flags(args, paper_world()), settings_from(unbudgeted, PAPER_SETTINGS)
        )
        more: list[Section] = []
    else:
        with subject_from(args) as subject:
            comparison, more = _compare(args, subject)
    sections = comparison_sections(comparison, with_charts=bool(args.html))
    if args.html:
        args.html.write_text(as_document("SSP-MMC", [*sections, *more]), "utf-8")
    print_result(args, comparison.to_json(), as_text(sections))


def _compare(args: Namespace, subject: Subject) -> tuple[Comparison, list[Section]]:
    problem = subject.problem
    view = subject.view
    preset = subject.preset
    usual = replace(problem.world(subject.cards), days=FIVE_YEARS)
    if has_exam(args):
        today = view.clock.date if view else date.today()
        days = exam_from(args, today).days_from(today)
        if not days:
            raise UserError("There is nothing to compare for an exam today.")
        if args.days not in (None, days):
            raise UserError("With an exam, the simulation ends on its date: leave --days out.")
        world = _with_flags(args, replace(usual, days=days))
        return compare_for_exam(problem, world), []
    world = _with_flags(args, usual)
    if (args.cards, args.days, args.new_per_day) == (None,) * 3:
        policies = subject.policies()
    else:
        policies = calibrate(
            replace(problem, days=args.days or problem.days), world.cards, times=subject.times
        )
    more = [policy_section(policies.with_present_steps, world.cards)] if args.html else []
    if args.html and view and preset:
        # These imports load Anki, which a comparison without a collection does not need.
        from ...operations.costly_cards import find_costly_cards
        from ...operations.inspect_memory import inspect_memory
        from ...report.costly_view import costly_section
        from ...report.memory_view import memory_sections

        more += memory_sections(inspect_memory(view, preset))
        costly = find_costly_cards(view, [preset])
        more.append(costly_section(costly, with_card_text=args.card_text))
    return compare(policies, world, fewer_steps=bool(preset and preset.has_fewer_steps)), more


def _with_flags(args: Namespace, world: World) -> World:
    """Returns `world` with the cards, days, limits and seed that the flags ask for."""
    for flag, low, high in (
        ("cards", 1, MOST_CARDS),
        ("days", 1, MOST_DAYS),
        ("new_per_day", 0, MOST_CARDS),
        ("reviews_per_day", 1, MOST_CARDS),
        ("minutes_per_day", 1, MOST_MINUTES),
        ("seed", 0, 2**32),
    ):
        if getattr(args, flag) is not None:
            require_between(f"--{flag.replace('_', '-')}", getattr(args, flag), low, high)
    cards = world.cards
    days = args.days or world.days
    per_day = cards.new_per_day if args.new_per_day is None else args.new_per_day
    if args.cards:
        kept = replace(cards, new_cards=0).resampled(min(args.cards, cards.studied))
        cards = replace(kept, new_cards=args.cards - kept.studied, new_per_day=per_day, scale=1)
    elif cards.studied:
        cards = cards.with_new(per_day=per_day, days=days)
    elif per_day != cards.new_per_day or days != world.days or has_exam(args):
        cards = replace(
            cards, new_cards=min(cards.new_cards, round(per_day * days)), new_per_day=per_day
        )
    if not cards.studied and not cards.new_cards * cards.new_per_day:
        raise UserError("There are no cards to simulate: --new-per-day is 0 and none is in study.")
    limits = DailyLimits(
        minutes=args.minutes_per_day or world.limits.minutes, reviews=args.reviews_per_day or inf
    )
    return replace(world, cards=cards.within(days), days=days, limits=limits, seed=args.seed)
