"""The report of a trial's outcome."""

from tests.faults.checks import rounds_during

EXAMPLES = 5


def summary(outcome, violations):
    yield (
        f"{outcome.mode}: {len(outcome.acknowledged):,} rounds acknowledged, {len(outcome.consents):,} places "
        f"taken, {len(outcome.slides):,} slides generated, {outcome.duplicated_requests:,} requests duplicated"
    )
    for kind in sorted({fault.kind for fault in outcome.faults}):
        failed = [fault.failed_requests for fault in outcome.faults if fault.kind == kind]
        yield f"  {len(failed):3} x {kind:56} {sum(failed):7,} requests failed"
    if outcome.redis_outages:
        rounds = sum(rounds_during(outcome, outage) for outage in outcome.redis_outages)
        yield f"  {rounds:,} rounds were acknowledged while Redis was down"
    yield from (f"  {note}" for note in outcome.notes)
    for check, found in violations.items():
        yield f"  VIOLATED, {len(found):,} times: {check.replace('_', ' ')}"
        yield from (f"    {line}" for line in found[:EXAMPLES])
