"""Simulated raters. They take a study through the real views, and see no more of the outputs than people do."""

import re
from collections import defaultdict
from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import Any

from django.test import Client

from annotation import lifecycle, survey
from annotation.models import Kind, Rater, Study
from annotation.rating.blinding import BlindRound
from annotation.rating.lifecycle import start_pilot
from annotation.rating.rounds import round_at
from annotation.rating.tasks import start_study, starts_in_a_job
from annotation.rating.viewing import seen_for
from d2s_eval.accounts.models import User
from d2s_eval.design.protocol import Check, Design, Question
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest, new_code
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Progress, enqueue

MAX_BOTS = 1_000
SECONDS_A_PAGE = 0.1


def start_bots(study: Study, count: int, *, by: User | None = None) -> Job:
    """Start a job that runs the bots. A draft becomes a pilot first: a large one in that job."""
    if study.status == Study.Status.DRAFT and starts_in_a_job(study):
        arguments = _arguments(study, count)
        arguments.update(design=digest(study.settings), user_id=by.pk if by else None)
    else:
        arguments = prepare_bots(study, count, by=by)
    return enqueue(
        run_bots,
        workspace=study.workspace,
        queue=Queue.CPU,
        title=f"Simulate {count:,} raters of {study}",
        **arguments,
    )


def prepare_bots(study: Study, count: int, *, by: User | None = None) -> dict[str, Any]:
    """Start a pilot if the study is a draft, and return the arguments of `run_bots`."""
    arguments = _arguments(study, count)
    if study.status == Study.Status.DRAFT:
        start_pilot(study, by=by)
    return arguments


def _arguments(study: Study, count: int) -> dict[str, Any]:
    if not 1 <= count <= MAX_BOTS:
        raise Refusal(f"Simulate between 1 and {MAX_BOTS:,} raters.")
    return {"study_id": study.pk, "first": study.raters.filter(kind=Kind.SIMULATED).count(), "count": count}


def run_bots(
    progress: Progress, study_id: int, first: int, count: int, design: str = "", user_id: int | None = None
) -> None:
    """Run the bots. Each always sends the same consent form, so a repeated job carries on where it stopped.

    With the digest of a draft's `design`, its pilot is started first.
    """
    if design:
        start_study(progress, study_id, "pilot", design, user_id)
    link = lifecycle.shared_link(Study.objects.get(pk=study_id), Kind.SIMULATED)
    for done in range(count):
        progress(done, count)
        Bot(Random(f"{link.study.design.seed}-{first + done}")).take(
            link.get_absolute_url(), f"bot-{first + done}"
        )
    progress(count, count)


class Bot:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.client = Client(SERVER_NAME="localhost")
        self.leniency = random.gauss(0, 0.08)

    def take(self, link: str, nonce: str = "") -> Rater:
        consented = self.client.post(link, {"nonce": nonce or new_code()})
        if consented.status_code != 302:
            raise Refusal("The study did not admit a simulated rater. Has its design just been changed?")
        page = consented["Location"]
        rater = (
            Rater.objects.select_related("study", "plan").defer("plan__frame").get(code=page.split("/")[-2])
        )
        while survey.is_at_work(rater):
            self.client.get(page)
            step = survey.step_key(rater)
            self.client.post(page, self.answers(rater) | {"step": step})
            rater.refresh_from_db(fields=["status", "progress", "comprehension_failures"])
            if survey.step_key(rater) == step:
                raise Refusal(f"The survey did not accept the answers of {rater}.")
        return rater

    def answers(self, rater: Rater) -> dict[str, str]:
        design, step = rater.plan.design_as(Design), survey.current_step(rater)
        if isinstance(step, str):
            return self._answer(getattr(design, step))
        return self._rate(round_at(rater, step).blind)

    def _answer(self, questions: Sequence[Question]) -> dict[str, str]:
        return {
            f"question-{number}": self.random.choice(
                each.accepted if isinstance(each, Check) else each.options or [""]
            )
            for number, each in enumerate(questions, start=1)
        }

    def _rate(self, round_: BlindRound) -> dict[str, str]:
        """Like each output for the words that it shares with the reference, plus noise. The answers mean nothing."""
        wanted = _words(round_.reference or round_.source or round_.title)
        merits = {}
        for panel in round_.panels:
            words = _words(panel.text)
            overlap = 2 * len(words & wanted) / (len(words) + len(wanted) or 1)
            merits[panel.position] = 0.3 + 0.7 * overlap + self.leniency

        answers = seen_for(round_.panels, SECONDS_A_PAGE)
        opinions: dict[int, list[float]] = defaultdict(list)
        for prompt in round_.prompts:
            if round_.check and prompt is round_.check.prompt:
                answers |= round_.check.answer
                continue
            liking = {}
            for position in (each.position for each in prompt.outputs):
                # A choice among outputs follows what the bot has said of each, so that it is no contradiction.
                if prompt.question.about == "output" or not opinions[position]:
                    opinions[position].append(self.random.gauss(merits[position], 0.15))
                is_overall = prompt.question.about == "round"
                liking[position] = fmean(opinions[position]) if is_overall else opinions[position][-1]
            answers |= prompt.question.bot(prompt, liking, self.random)
        return answers


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))
