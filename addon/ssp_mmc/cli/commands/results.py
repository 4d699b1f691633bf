from argparse import Namespace

from ...json_object import Json
from ...operations.files import viewing_file
from ...operations.results import summarize_results
from ...operations.trial_results import TrialResults, measure_trial
from ...report.page import as_document, as_text
from ...report.results_view import results_sections
from ...report.trial_view import trial_section
from ...results.effect import Effect, Estimate, Shares, Verdict
from ...results.study_record import Period
from ...results.summary import ResultsSummary, StudyResults
from ..output import print_result


def run(args: Namespace) -> None:
    with viewing_file(args.collection, lambda preset: preset) as view:
        summary = summarize_results(view, args.since)
        trial = measure_trial(view)
    sections = [*results_sections(summary), *([trial_section(trial)] if trial else [])]
    if args.html:
        args.html.write_text(as_document("SSP-MMC", sections), "utf-8")
    data = _summary_json(summary) | {"trial": trial and _trial_json(trial)}
    print_result(args, data, as_text(sections))


def _summary_json(summary: ResultsSummary) -> Json:
    knowledge = summary.knowledge
    expected = summary.overall.expected
    return _results_json(summary.overall, summary.effect) | {
        "forecast": expected._asdict() if expected else None,
        "knowledge": {name: column.tolist() for name, column in knowledge._asdict().items()},
        "presets": [
            _results_json(results, effect)
            | {
                "name": preset.name,
                "checks": [
                    check._asdict() | {"falls_short": check.falls_short} for check in checks
                ],
            }
            for preset, results, checks, effect in summary.presets
        ],
    }


def _results_json(results: StudyResults, effect: Effect | None) -> Json:
    return {
        "first_day": results.first_day.isoformat(),
        "before": _period_json(results.before),
        "since": _period_json(results.since),
        "saved": effect and _effect_json(effect),
        "time_change": effect and _as_change(effect.time_saved)._asdict(),
        "verdict": effect.verdict if effect else Verdict.TOO_EARLY,
    }


def _as_change(saving: Shares) -> Shares:
    # Subtracting from 0 avoids a negative zero.
    return Shares(0 - saving.share, low=0 - saving.high, high=0 - saving.low)


def _effect_json(effect: Effect) -> Json:
    def span(estimate: Estimate) -> Json:
        return {"value": estimate.value, "low": estimate.low, "high": estimate.high}

    return {
        "days": effect.days,
        "time": effect.time_saved._asdict(),
        "minutes": span(effect.minutes_saved),
        "cards_known": span(effect.more_known),
        "is_time_the_limit": effect.is_time_the_limit,
    }


def _trial_json(trial: TrialResults) -> Json:
    return {
        "against": "fsrs" if trial.presets[0].baseline.is_fsrs else "sm2",
        "days": trial.days,
        "is_running": trial.is_running,
        "verdict": trial.verdict,
        "time_saved": trial.saving and trial.saving._asdict(),
        "ours": trial.ours._asdict(),
        "ankis": trial.ankis._asdict(),
        "elsewhere_share": trial.elsewhere_share,
        "dilution": trial.dilution,
    }


def _period_json(period: Period) -> Json:
    return {
        "days": period.days,
        "minutes_per_day": period.a_day(period.minutes),
        "reviews_per_day": period.a_day(period.reviews),
        "pass_rate": period.pass_rate,
        "new_per_day": period.a_day(period.new_cards),
    }
