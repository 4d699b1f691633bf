from argparse import Namespace

from ...dates.plan import Plan
from ...errors import UserError
from ...json_object import Json
from ...operations.collection import CollectionView
from ...operations.exam import plan_exam
from ...operations.files import write_plan
from ...operations.reschedule import plan_reschedule
from ...operations.solve import policy_of
from ...report import wording
from ...report.exam_view import exam_advice
from ...report.forecast_view import budget_advice
from ...report.page import as_text
from ...report.plan_view import plan_sections
from ..inputs import exam_from, has_exam, viewing
from ..output import print_result


def run(args: Namespace) -> None:
    with viewing(args, to_write=args.apply) as view:
        plan = _plan(args, view)
        data = plan_json(plan) | {"applied": args.apply}
        lines = [as_text(plan_sections(plan))]
        if args.minutes_per_day and not has_exam(args):
            data["recommended_new_per_day"] = _new_cards_in_budget(view)
            lines.append(budget_advice(data["recommended_new_per_day"]))
    if args.apply:
        data["cards_moved"] = write_plan(args.collection, plan)
        view.store.save()
    if plan.session:
        lines.append(
            f"Today's session, “{plan.session.name}”, has {wording.cards(plan.session.size)}. "
            + ("It is ready in Anki." if args.apply else "Add --apply to build it.")
        )
    elif not plan.is_empty:
        lines.append(
            "Done. `ssp-mmc rollback` restores the old dates."
            if args.apply
            else "Nothing was written. Add --apply to write it."
        )
    print_result(args, data, "\n".join(lines))


def _plan(args: Namespace, view: CollectionView) -> Plan:
    if has_exam(args):
        return plan_exam(view, exam_from(args, view.clock.date))
    plan = plan_reschedule(
        view,
        view.find(args.search),
        override_manual=args.override_manual,
        wait_for_room=not args.due_now,
    )
    if plan.faults and not len(plan.moves) + plan.kept:
        raise UserError(" ".join(plan.faults))
    return plan


def plan_json(plan: Plan) -> Json:
    data = {
        "cards_moved": len(plan.moves),
        "earlier": plan.earlier,
        "later": plan.later,
        "unchanged": plan.kept,
        "waiting": plan.waiting,
        "minutes_before": plan.workload.minutes[0].round(2).tolist(),
        "minutes_after": plan.workload.minutes[1].round(2).tolist(),
        "faults": list(plan.faults),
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
            "fits": planned.fits,
            "recall_by_model": planned.recall_by_model,
            "recall_without_plan": planned.recall_without_plan,
            "session_cards": plan.session.size if plan.session else 0,
            "advice": exam_advice(planned),
        }
    return data


def _new_cards_in_budget(view: CollectionView) -> int:
    return policy_of(view, view.busiest_preset()).forecast.fitting_new_per_day or 0
