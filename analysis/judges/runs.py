"""A judge's run through a study: what it would send, starting it, and the job itself."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from django.db import transaction
from django.urls import reverse

from analysis.judges.asking import ATTEMPTS, Heard, ask_judge
from analysis.judges.endpoints import find_judge
from analysis.judges.models import Judge, Reply
from analysis.judges.prompts import Message, long_source_of, write_message
from analysis.judges.questions import is_asked
from analysis.judges.reports import frozen_plan, update_reports
from analysis.judges.rounds import Showing, showings_of
from annotation.cohorts import Cohort
from annotation.models import Plan
from annotation.rating.rounds import LoadedRound
from d2s_eval.accounts.models import User
from d2s_eval.corpus.models import Item
from d2s_eval.design.protocol import Design
from d2s_eval.engine.chat_endpoint import Endpoint
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Outcome, Progress, enqueue
from d2s_eval.jobs.registry import task_name
from d2s_eval.wording import counted

AT_ONCE = 4  # Requests under way together.
MOST_REJECTED = 8  # If an endpoint rejects this many and has taken none, the fault is not in the prompts.


@dataclass(frozen=True)
class Run:
    """How far a judge has come in a plan."""

    judge: Judge
    pending: Sequence[Showing]
    answered: int  # The rounds in which every question has an answer.
    incomplete: int
    rejected: int
    obstacle: str  # Why it cannot be started, if it cannot.
    job: Job | None  # The latest, unless it ended well.

    @property
    def replies(self) -> int:
        return self.answered + self.incomplete + self.rejected

    @property
    def requests(self) -> int:
        return len(self.pending)

    @property
    def most_requests(self) -> int:
        return ATTEMPTS * self.requests

    @property
    def pictures(self) -> int:
        return sum(showing.pictures for showing in self.pending)

    @property
    def cost(self) -> str:
        pictures = f", with {counted(self.pictures, 'picture')} in all," if self.pictures else ""
        return (
            f"This sends {counted(self.requests, 'request')}{pictures} to {self.judge.model} at the endpoint "
            f"“{self.judge.endpoint}”, and up to {self.most_requests:,} if its answers cannot be read. "
            "They hold the instructions, the outputs, and any sources and references."
        )


def list_runs(cohort: Cohort) -> list[Run]:
    """List the judges that can take a cohort's rounds, or that have taken some."""
    plan, judges = frozen_plan(cohort), list(cohort.study.workspace.judges.all())
    showings = showings_of(plan) if judges else []
    runs = (_run_of(judge, plan, showings) for judge in judges)
    return [run for run in runs if run.judge.is_offered or run.replies]


def find_run(cohort: Cohort, name: str) -> Run:
    """Find the run of a judge that can start, or else refuse."""
    plan = frozen_plan(cohort)
    run = _run_of(find_judge(cohort.study.workspace, name), plan, showings_of(plan))
    if run.obstacle:
        raise Refusal(run.obstacle)
    return run


def start_run(cohort: Cohort, name: str, requests: int, *, by: User | None = None) -> Job | None:
    """Start or resume a run, if it takes no more than the `requests` that were agreed to. A finished one has no job."""
    run = find_run(cohort, name)
    if run.requests > requests:
        raise Refusal(
            f"{name} now needs {counted(run.requests, 'request')}, which is more than {requests:,}."
        )
    if run.job and run.job.is_active:
        return run.job
    if not run.pending:
        return None
    with transaction.atomic():
        cohort.study.log("judge", f"Sent {counted(run.requests, 'round')} to the model judge {name}.", by)
        return enqueue(
            take_rounds,
            workspace=cohort.study.workspace,
            queue=Queue.GPU,  # The other queue is for short work.
            title=f"Have {name} judge {cohort.study}",
            judge_id=run.judge.pk,
            plan_id=frozen_plan(cohort).pk,
            last_place=max(showing.place for showing in run.pending),  # Later places were not agreed to.
        )


def take_rounds(progress: Progress, judge_id: int, plan_id: int, last_place: int) -> Outcome | None:
    """Ask a judge each round that it has not answered. Every reply is stored as it comes, so a repeat carries on."""
    plan = Plan.objects.defer("frame").filter(pk=plan_id).first()
    if plan is None:
        return None
    judge = Judge.objects.get(pk=judge_id)
    showings = [showing for showing in showings_of(plan) if showing.place <= last_place]
    pending, endpoint = _run_of(judge, plan, showings).pending, Endpoint(judge.endpoint, judge.model, AT_ONCE)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for start in range(0, len(pending), AT_ONCE):
            progress(len(showings) - len(pending) + start, len(showings))
            _check(judge, plan, asked=start)
            _ask_together(pool, endpoint, judge, plan, pending[start : start + AT_ONCE])
    progress(len(showings), len(showings))
    _check(judge, plan, asked=MOST_REJECTED)
    update_reports(plan)
    run = _run_of(judge, plan, showings)
    message = f"{judge} answered {run.answered:,} of {counted(len(showings), 'round')} in full."
    if run.incomplete or run.rejected:
        message += " What it left unanswered counts as missing."
    return Outcome(message, reverse("study-judges", args=[plan.study.name]), "See the judges")


def _run_of(judge: Judge, plan: Plan, showings: Sequence[Showing]) -> Run:
    replies = list(plan.judge_replies.filter(judge=judge).values_list("shown", "missing", "is_rejected"))
    taken = {shown: missing for shown, missing, is_rejected in replies if not is_rejected}
    rejected = {shown for shown, _, is_rejected in replies if is_rejected}
    pending = sorted(
        (each for each in showings if each.key not in taken), key=lambda each: each.key in rejected
    )
    incomplete = sum(map(bool, taken.values()))
    jobs = Job.objects.filter(
        task=task_name(take_rounds), arguments__judge_id=judge.pk, arguments__plan_id=plan.pk
    )
    job = jobs.first()
    return Run(
        judge=judge,
        pending=pending,
        answered=len(taken) - incomplete,
        incomplete=incomplete,
        rejected=len(rejected),
        obstacle=_obstacle(judge, plan, showings),
        job=job if job and job.status != Job.Status.DONE and (pending or job.is_active) else None,
    )


def _obstacle(judge: Judge, plan: Plan, showings: Sequence[Showing]) -> str:
    if not judge.is_offered:
        return f"The operator has removed {judge}, so nothing more is sent to it."
    if not any(map(is_asked, plan.design_as(Design).asked)):
        return "This study asks only for free text, which no report could compare."
    if any(showing.pictures for showing in showings) and not judge.has_vision:
        return f"Raters see pictures here, and {judge} was added without --vision."
    if any(judge.name in names for names in plan.study.score_tables.values_list("judges", flat=True)):
        return f"An uploaded table already has a judge named {judge}. Remove that table first."
    return ""


def _check(judge: Judge, plan: Plan, asked: int) -> None:
    """Stop if the judge has been removed, or if its endpoint has taken nothing."""
    judge.refresh_from_db(fields=["is_offered"])
    if not judge.is_offered:
        raise Refusal(_obstacle(judge, plan, []))
    replies = plan.judge_replies.filter(judge=judge)
    if asked >= MOST_REJECTED and not replies.filter(is_rejected=False).exists() and (last := replies.last()):
        raise Refusal(f"The endpoint has rejected every request. {last.attempts[-1]['problem']}")


def _ask_together(
    pool: ThreadPoolExecutor, endpoint: Endpoint, judge: Judge, plan: Plan, showings: Sequence[Showing]
) -> None:
    """Ask several rounds at once. If the endpoint fails, the replies that did come are stored first."""
    instructions = plan.design_as(Design).instructions
    asked: dict[Future[Heard], tuple[Showing, LoadedRound, Message]] = {}
    for showing in showings:
        item = Item.objects.get(pk=showing.item)
        loaded = showing.load(plan, item)
        message = write_message(loaded, instructions, long_source_of(item, loaded.blind))
        asked[pool.submit(ask_judge, endpoint, message)] = showing, loaded, message
    for future in as_completed(asked):
        if not future.exception():
            _store(judge, plan, *asked[future], future.result())
    for future in asked:
        future.result()


@transaction.atomic
def _store(
    judge: Judge, plan: Plan, showing: Showing, loaded: LoadedRound, message: Message, heard: Heard
) -> None:
    rows: dict[str, list[dict[str, object]]] = defaultdict(list)
    for answer in loaded.marked(heard.answers):
        rows[answer.prompt.question.table.analysed_as] += showing.rows(answer)
    plan.judge_replies.filter(judge=judge, shown=showing.key, is_rejected=True).delete()
    reply = Reply(
        judge=judge,
        plan=plan,
        shown=showing.key,
        item_id=showing.item,
        systems=showing.systems,
        prompt=message.text,
        attempts=heard.attempts,
        rows=rows,
        missing=len(message.asked) - len(heard.answers),
        is_rejected=heard.is_rejected,
    )
    Reply.objects.bulk_create([reply], ignore_conflicts=True)
