from argparse import Namespace

from ...json_object import Json
from ...operations.files import viewing_file
from ...operations.results import summarize_results
from ...report.page import as_document, as_text
from ...report.results_view import results_sections
from ...results.study_record import Period
from ...results.summary import ResultsSummary, StudyResults
from ..output import print_result


def run(args: Namespace) -> None:
    with viewing_file(args.collection, lambda preset: preset) as view:
        summary = summarize_results(view, args.since)
    sections = results_sections(summary)
    if args.html:
        args.html.write_text(as_document("SSP-MMC", sections), "utf-8")
    print_result(args, _summary_json(summary), as_text(sections))


def _summary_json(summary: ResultsSummary) -> Json:
    knowledge = summary.knowledge
    expected = summary.overall.expected
    return _results_json(summary.overall) | {
        "forecast": expected._asdict() if expected else None,
        "knowledge": {name: column.tolist() for name, column in knowledge._asdict().items()},
        "presets": [
            _results_json(results)
            | {
                "name": preset.name,
                "checks": [
                    check._asdict() | {"falls_short": check.falls_short} for check in checks
                ],
            }
            for preset, results, checks in summary.presets
        ],
    }


def _results_json(results: StudyResults) -> Json:
    return {
        "first_day": results.first_day.isoformat(),
        "before": _period_json(results.before),
        "since": _period_json(results.since),
        "time_change": results.change._asdict() if results.change else None,
        "verdict": results.verdict,
    }


def _period_json(period: Period) -> Json:
    return {
        "days": period.days,
        "minutes_per_day": period.a_day(period.minutes),
        "reviews_per_day": period.a_day(period.reviews),
        "pass_rate": period.pass_rate,
        "new_per_day": period.a_day(period.new_cards),
    }
