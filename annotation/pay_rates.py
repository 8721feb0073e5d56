"""What a design's pay comes to, in all and by the hour."""

from dataclasses import dataclass
from statistics import median

from annotation.cohorts import list_cohorts
from annotation.models import Kind, Rater, Study
from d2s_eval.design.pay import PROLIFIC_MINIMUM, Pay, money
from d2s_eval.wording import counted

SUSPECT_MULTIPLE = 10


@dataclass(frozen=True)
class PayCheck:
    notes: list[str]
    warnings: list[str]


def check_pay(study: Study, people: int) -> PayCheck:
    design = study.design
    pay, is_on_prolific = design.pay, study.is_on_prolific()
    if pay is None:
        missing = "The design has no pay, so the payment sheet has no amounts, and it cannot be published from here."
        return PayCheck([missing] if is_on_prolific else [], [])

    total = f"{counted(people, 'place')} at {pay}: {money(people * pay.cents, pay.currency)} in all"
    notes = [f"{total}, before Prolific's fee." if is_on_prolific else f"{total}."]
    minutes, basis = _minutes(study, pay)
    hourly, least = pay.hourly(minutes), PROLIFIC_MINIMUM.get(pay.currency)
    notes.append(f"That is {money(hourly, pay.currency)} an hour, by {basis}.")
    if design.screening:
        notes.append(
            f"Anyone screened out gets {money(pay.for_screening(len(design.screening)), pay.currency)}."
        )

    warnings = []
    if least and min(hourly, pay.hourly(pay.minutes)) < least:
        enough = -(-round(least * max(minutes, pay.minutes)) // 60)
        rate = money(min(hourly, pay.hourly(pay.minutes)), pay.currency)
        warnings.append(
            f"At {max(minutes, pay.minutes):g} minutes the pay is {rate} an hour, under Prolific's minimum of "
            f"{money(least, pay.currency)}. A reward of {money(enough, pay.currency)} would reach it."
        )
    if least and pay.hourly(pay.minutes) > SUSPECT_MULTIPLE * least:
        warnings.append(
            f"{pay} for {counted(pay.minutes, 'minute')} is over {SUSPECT_MULTIPLE} times Prolific's minimum rate. "
            "Check the reward: it is in pounds or dollars, not in pence or cents."
        )
    if is_on_prolific and not least:
        warnings.append(f"Prolific pays in {' or '.join(PROLIFIC_MINIMUM)}, not in {pay.currency}.")
    return PayCheck([" ".join(notes)], warnings)


def _minutes(study: Study, pay: Pay) -> tuple[float, str]:
    """Return the median time of the latest pilot that anyone finished, or else the design's own estimate."""
    for cohort in list_cohorts(study):
        if cohort.kind != Kind.PILOT or cohort.plan is None:
            continue
        finished = cohort.raters.filter(status=Rater.Status.COMPLETE, seconds_worked__gt=0)
        if seconds := list(finished.values_list("seconds_worked", flat=True)):
            scale = len(study.design.work_steps) / len(cohort.plan.design.work_steps)
            minutes = max(0.1, round(median(seconds) * scale / 60, 1))
            basis = f"the median time of {counted(len(seconds), 'pilot rater')}, {minutes:g} minutes"
            return minutes, basis if scale == 1 else f"{basis} when scaled to this design's length"
    return pay.minutes, f"the design's {counted(pay.minutes, 'minute')}"
