from argparse import Namespace

from ...dates.plan import Plan, Skip
from ...errors import UserError
from ...json_object import Json
from ...operations.catch_up import plan_catch_up, preview_catch_up
from ...operations.collection import CollectionView
from ...operations.exam import plan_exam
from ...operations.files import write_plan
from ...operations.reschedule import plan_reschedule
from ...operations.solve import policy_of, stored_policies
from ...report import wording
from ...report.backlog_view import catch_up_section
from ...report.exam_view import exam_advice
from ...report.forecast_view import budget_advice
from ...report.log_view import grade_finding
from ...report.page import as_text
from ...report.plan_view import plan_sections
from ..inputs import exam_from, has_exam, viewing
from ..output import print_result


def run(args: Namespace) -> None:
    with viewing(args, to_write=args.apply) as view:
        plan, data, lines = _catch_up(args, view) if args.catch_up else _reschedule(args, view)
    data["applied"] = args.apply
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


def _reschedule(args: Namespace, view: CollectionView) -> tuple[Plan, Json, list[str]]:
    plan = _plan(args, view)
    data = plan_json(plan)
    lines = [as_text(plan_sections(plan))]
    for preset in view.presets if Skip.KEEPS_ANKIS_INTERVALS in plan.skipped else ():
        stored = stored_policies(view, preset)
        if stored and stored.with_present_steps.problem.waits_for_meaning_of_hard:
            finding = grade_finding(stored.with_present_steps)
            advice = "" if preset.settings.hard_means else " Use --hard-means for that."
            lines.append(f"{preset.name}: {finding}{advice}")
    if args.minutes_per_day and not has_exam(args):
        data["recommended_new_per_day"] = _new_cards_in_budget(view)
        lines.append(budget_advice(data["recommended_new_per_day"]))
    return plan, data, lines


def _catch_up(args: Namespace, view: CollectionView) -> tuple[Plan, Json, list[str]]:
    if args.due_now or args.override_manual:
        raise UserError("--catch-up moves no dates, so it takes no --due-now or --override-manual.")
    preview = preview_catch_up(view, args.search or "", minutes=args.minutes_per_day)
    backlog, session = preview
    forecast = backlog.forecast
    more = forecast.with_more_minutes
    plan = plan_catch_up(view, session)
    data = plan_json(plan)
    data["catch_up"] = {
        "due": backlog.due,
        "session_cards": session.size,
        "session_minutes": round(session.cards.minutes, 2),
        "usual_minutes": round(forecast.usual_minutes, 2),
        "days_to_clear": forecast.days,
        "minutes_needed": more.minutes if more else None,
        "blocks_new_cards": backlog.blocking_limit is not None,
    }
    return plan, data, [as_text([catch_up_section(preview, view.clock.date)])]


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
        "waiting": len(plan.waiting),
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
