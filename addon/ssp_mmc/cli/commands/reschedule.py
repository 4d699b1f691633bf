from argparse import Namespace
from typing import Any

from ...collection.exams import plan_for_exam
from ...collection.rescheduling import plan_reschedule
from ...collection.study import Study
from ...collection.writing import apply_plan
from ...planning.forecast import forecast
from ...planning.plan import Plan
from ...report.comparison_view import budget_advice
from ...report.page import as_text
from ...report.plan_view import exam_advice, plan_sections
from ..inputs import exam_from, has_exam, studying
from ..output import tell


def run(args: Namespace) -> None:
    with studying(args, write=args.apply) as study:
        if has_exam(args):
            plan = plan_for_exam(
                study, exam_from(args, study.clock.date), override_manual=args.override_manual
            )
        else:
            plan = plan_reschedule(
                study,
                study.find(args.search),
                override_manual=args.override_manual,
                catch_up=not args.due_now,
            )
        data = plan_json(plan) | {"applied": args.apply}
        lines = [as_text(plan_sections(plan))]
        if args.minutes_per_day and not has_exam(args):
            data["recommended_new_per_day"] = _new_cards_in_budget(study)
            lines.append(budget_advice(data["recommended_new_per_day"]))
        if args.apply:
            data["cards_moved"] = apply_plan(study.col, plan).moved
            study.remember()
    if not plan.is_empty:
        lines.append(
            "Done. `ssp-mmc rollback` restores the old dates."
            if args.apply
            else "Nothing was written. Add --apply to write it."
        )
    tell(args, data, "\n".join(lines))


def plan_json(plan: Plan) -> dict[str, Any]:
    data = {
        "cards_moved": len(plan.moves),
        "earlier": plan.earlier,
        "later": plan.later,
        "unchanged": plan.kept,
        "repaired": len(plan.repairs),
        "skipped": {reason.value: count for reason, count in plan.skipped.items()},
        "due_before": plan.due_before.tolist(),
        "due_after": plan.due_after.tolist(),
    }
    for exam, planned in plan.exams.items():
        data["exam"] = {
            "date": exam.date,
            "recall": planned.recall,
            "minutes": planned.minutes.round(2).tolist(),
            "new_per_day_needed": planned.new_per_day_needed,
            "fits": not planned.unseen and not planned.minutes_needed,
            "advice": exam_advice(planned),
        }
    return data


def _new_cards_in_budget(study: Study) -> int:
    preset = study.busiest_preset()
    return (
        forecast(study.tuning(preset), study.measure(preset).typical_deck).fitting_new_per_day or 0
    )
