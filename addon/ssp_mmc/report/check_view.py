"""Shows how the user's recall compares with what was predicted."""

from collections.abc import Iterator, Sequence

from ..cards.preset import Preset
from ..results.self_check import Check
from ..results.summary import PresetResults
from ..schedulers.limits import FEWER_STEPS, HARD_CARDS, SLOW_CARDS
from ..translation import _
from .page import Section


def shortfall_message(preset: Preset, check: Check) -> str:
    finding = _(
        "In “{preset}”, you recalled {recalled:.0%} of your {cards}, where {predicted:.0%} was "
        "expected."
    )
    text = finding.format(
        preset=preset.name,
        cards=_kind_name(check.kind),
        recalled=check.recalled,
        predicted=check.predicted,
    )
    return f"{text} {_remedy(check.kind)}"


def fallback_remarks(presets: Sequence[PresetResults]) -> Iterator[str]:
    for own in presets:
        for kind in own.preset.settings.fallbacks:
            if kind != FEWER_STEPS or own.preset.has_fewer_steps:
                message = _("In “{preset}”, you recalled fewer {cards} than expected.")
                finding = message.format(preset=own.preset.name, cards=_kind_name(kind))
                yield f"{finding} {_remedy(kind)}"


def check_section(presets: Sequence[PresetResults]) -> Section:
    rows = [
        [
            f"{own.preset.name}: {_kind_name(check.kind)}",
            f"{check.reviews:,}",
            f"{check.predicted:.0%}",
            f"{check.recalled:.0%}",
        ]
        for own in presets
        for check in own.checks
    ]
    header = [_("Cards"), _("Reviews"), _("Expected"), _("Recalled")]
    method = _(
        "Each day, your recall is compared with what was expected when the cards got their "
        "intervals. If you recall clearly fewer, you are told, and such cards get more cautious "
        "intervals until later answers clear them."
    )
    return Section(
        _("Do you remember as much as expected?"), [method], table=[header, *rows] if rows else []
    )


def _kind_name(kind: str) -> str:
    return {
        HARD_CARDS: _("hard cards"),
        SLOW_CARDS: _("slow cards"),
        FEWER_STEPS: _("newly learned cards"),
    }.get(kind, kind)


def _remedy(kind: str) -> str:
    if kind == FEWER_STEPS:
        return _("You can put your learning steps back under Tools > SSP-MMC > Results.")
    return _("Such cards now wait no longer than under FSRS, until your answers are as expected.")
