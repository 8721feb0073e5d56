"""What must hold after a trial. Each check yields a line for each violation."""

from collections import Counter

from tests.faults.material import DIMENSIONS, RATED_SYSTEMS
from tests.faults.outcome import RANK, Answer

ANSWERS_A_ROUND = len(RATED_SYSTEMS) * (len(DIMENSIONS) + 1)


def stored_as_sent(outcome):
    yield from _differences(_sent(outcome), outcome.answers)


def exported_as_sent(outcome):
    yield from _differences(_sent(outcome), outcome.exported)


def none_doubled(outcome):
    for (code, number), times in _repeated(outcome.submissions):
        yield f"round {number} of {code} is stored {times} times"


def none_half_stored(outcome):
    counts = Counter((answer.code, answer.round) for answer in outcome.answers)
    for code, number in outcome.submissions:
        if counts[code, number] != ANSWERS_A_ROUND:
            yield f"round {number} of {code} has {counts[code, number]} of {ANSWERS_A_ROUND} answers"


def no_place_given_twice(outcome):
    for place, times in _repeated(place for _, _, place in outcome.raters):
        yield f"place {place} has {times} raters"


def one_rater_a_consent(outcome):
    yield from _differences(outcome.consents, [code for code, _, _ in outcome.raters])


def each_slide_stored_once(outcome):
    yield from _differences(outcome.slides_due, outcome.slides)


def generation_finished(outcome):
    for title, status, message in outcome.jobs:
        if status != "done":
            yield f"“{title}” is {status}. {message}"


def rating_went_on_without_redis(outcome):
    for number, outage in enumerate(outcome.redis_outages, start=1):
        if not rounds_during(outcome, outage):
            yield f"no round was acknowledged during outage {number}"


def database_intact(outcome):
    yield from outcome.damage


def recovered_unaided(outcome):
    yield from outcome.mishaps


CHECKS = (
    stored_as_sent,
    exported_as_sent,
    none_doubled,
    none_half_stored,
    no_place_given_twice,
    one_rater_a_consent,
    each_slide_stored_once,
    generation_finished,
    rating_went_on_without_redis,
    database_intact,
    recovered_unaided,
)


def violations(outcome):
    """Map the name of each check that fails to what it found."""
    return {check.__name__: found for check in CHECKS if (found := list(check(outcome)))}


def rounds_during(outcome, outage):
    start, end = outage
    return sum(start < each.sent_at and each.acknowledged_at < end for each in outcome.acknowledged)


def _sent(outcome):
    for sent in outcome.acknowledged:
        ranks = {(position, RANK): rank for rank, position in enumerate(sent.ranking, start=1)}
        for (position, question), value in (sent.scores | ranks).items():
            yield Answer(
                sent.code, sent.number, sent.item, sent.systems[position - 1], position, question, value
            )


def _differences(expected, found):
    expected, found = Counter(expected), Counter(found)
    yield from (f"missing: {each}" for each in expected - found)
    yield from (f"extra: {each}" for each in found - expected)


def _repeated(values):
    return [(value, times) for value, times in Counter(values).items() if times > 1]
