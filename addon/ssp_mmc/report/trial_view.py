"""Offers the test on the user's own cards, and shows its result."""

from collections.abc import Iterator

from ..operations.trial_plan import TrialPreview
from ..operations.trial_results import TrialResults
from ..results.effect import Verdict
from ..settings import TRIAL_DAYS
from ..translation import _
from ..version import __version__
from . import wording
from .deck_screen_view import Action, Button, DeckLine
from .page import Section, as_text

_LIKELY_FROM = 1.35  # A saving of this many times the interval's reach is found in 8 trials of 10.
_NOTABLE_SHARE = 0.05


def offer_section(preview: TrialPreview) -> Section:
    rival = wording.rival(preview.presets)
    how = _(
        "For {days}, a random half of your notes uses {rival}, with the learning "
        "steps that you had before. The other half keeps SSP-MMC. You study as usual, "
        "and no card is marked. You can end the test at any time."
    )
    paragraphs = [how.format(days=wording.days(TRIAL_DAYS), rival=rival), *_expectations(preview)]
    return Section(
        _("Measure SSP-MMC against {rival} on your own cards").format(rival=rival),
        paragraphs,
        notes=[_("The cost and the precision are simulated. Nothing is ever sent anywhere.")],
    )


def trial_section(results: TrialResults) -> Section:
    ours, ankis = results.ours, results.ankis
    rows = [
        (_("Minutes studied"), f"{ours.minutes:,.0f}", f"{ankis.minutes:,.0f}"),
        (_("Cards"), f"{ours.cards:,}", f"{ankis.cards:,}"),
        (_("Reviews"), f"{ours.reviews:,}", f"{ankis.reviews:,}"),
        (_("Pass rate"), *(wording.percent(half.recall) for half in (ours, ankis))),
        (
            _("Cards you could recall, estimated"),
            *(wording.percent(half.knowledge) for half in (ours, ankis)),
        ),
        (_("Days studied"), str(ours.days_studied), str(ankis.days_studied)),
    ]
    note = _(
        "The result is adjusted in case one half has harder cards. The range holds "
        "with 95% confidence however often you look, and narrows as you study."
    )
    return Section(
        _headline(results),
        list(_findings(results)),
        table=[["", "SSP-MMC", wording.rival(results.presets)], *map(list, rows)],
        notes=[note],
    )


def trial_summary(results: TrialResults) -> str:
    """Returns the text to share. It holds figures only, and no names of decks or presets."""
    title = _("A test of SSP-MMC {version} on my own cards").format(version=__version__)
    return f"{title}\n{as_text([trial_section(results)])}"


def trial_over_line(*, show: Action) -> DeckLine:
    return DeckLine(
        _("Your test is over"),
        [_("See the result, and choose which scheduler to keep.")],
        [Button(_("See the result…"), show)],
    )


def _expectations(preview: TrialPreview) -> Iterator[str]:
    if preview.extra_minutes >= 1:
        cost = _(
            "The test adds about {time} of study in all, because SSP-MMC saves nothing on one half."
        )
        yield cost.format(time=wording.duration(preview.extra_minutes))
    else:
        yield _("It should cost you no extra time.")

    precision = _(
        "At the end, the measured saving will be accurate to about {points:.0f} percentage points."
    )
    outlook = _(
        "If you study every due card, the expected saving is {saving:.0%}, so the "
        "test will probably show it."
    )
    if preview.saving < _NOTABLE_SHARE / 5:
        outlook = _("No saving of time is expected within these days.")
    elif preview.saving < _LIKELY_FROM * preview.reach:
        outlook = _(
            "If you study every due card, the expected saving is {saving:.0%}, so the "
            "test may end without a clear answer."
        )
    yield f"{precision.format(points=100 * preview.reach)} {outlook.format(saving=preview.saving)}"

    if preview.is_behind:
        yield _("You are behind, which blurs the difference. Catch up first for a clearer result.")
    if preview.steps_share >= _NOTABLE_SHARE:
        phones = _(
            "Study on a computer if you can. A phone gives both halves the same learning "
            "steps, which hides about {share:.0%} of the difference from the test."
        )
        yield phones.format(share=preview.steps_share)


def _headline(results: TrialResults) -> str:
    undecided = _("No clear difference from {rival} yet")
    message = {
        Verdict.LESS_TIME: _("SSP-MMC took {share:.0%} less time than {rival}"),
        Verdict.MORE_TIME: _("SSP-MMC took {share:.0%} more time than {rival}"),
    }.get(
        results.verdict, undecided if results.is_running else _("No clear difference from {rival}")
    )
    share = abs(results.saving.share) if results.saving else 0
    return message.format(share=share, rival=wording.rival(results.presets))


def _findings(results: TrialResults) -> Iterator[str]:
    progress = (
        _("This is day {day} of {days}.")
        if results.is_running
        else _("The test ended on day {day} of {days}.")
    )
    yield progress.format(day=results.days, days=TRIAL_DAYS)

    if not (saving := results.saving):
        yield _("Too few cards have been studied to compare the halves.")
    elif results.verdict == Verdict.TOO_EARLY:
        message = _("SSP-MMC took anywhere from {less:.0%} less time to {more:.0%} more.")
        yield message.format(less=saving.high, more=-saving.low)
    else:
        shares = wording.share_range([abs(saving.low), abs(saving.high)])
        yield _("Allowing for chance, the difference is {range}.").format(range=shares)

    if results.dilution >= _NOTABLE_SHARE:
        message = _(
            "You gave {share:.0%} of your answers on another device, where both halves have the "
            "same learning steps. That hides about {hidden:.0%} of the saving."
        )
        yield message.format(share=results.elsewhere_share, hidden=results.dilution)
