"""Which faults there are, which mode each applies to, and their order."""

from tests.faults import injection, scenarios


def together(*faults):
    def both(trial):
        trial.at_once(*faults)

    both.__name__, both.parts = "_and_".join(fault.__name__ for fault in faults), faults
    return both


SINGLE_BLOWS = (
    injection.kill_a_web_process,
    injection.kill_the_web_server,
    injection.kill_a_workers_child,
    injection.kill_a_worker,
    injection.duplicate_messages,
    injection.fill_the_volume,
    injection.restart_redis_empty,
    injection.restart_postgres,
)
SCENARIOS = (
    scenarios.restart_redis_between_jobs,
    scenarios.freeze_an_idle_worker,
    scenarios.move_the_data_folder,
    scenarios.delete_a_busy_study,
    scenarios.restart_a_paused_demo,
    scenarios.pass_a_place_on,
)
# No command is started while its database is away, since it would exit with that reason, as it should.
PAIRS = (
    together(injection.kill_the_web_server, injection.kill_a_worker),
    together(injection.fill_the_volume, injection.kill_a_workers_child),
    together(injection.restart_redis_empty, injection.kill_a_worker),
    together(injection.restart_postgres, injection.kill_a_web_process),
    together(injection.restart_postgres, injection.restart_redis_empty),
    together(scenarios.move_the_data_folder, injection.kill_a_workers_child),
    together(scenarios.pass_a_place_on, injection.kill_the_web_server),
)
KINDS = {fault.__name__: fault for fault in (*SINGLE_BLOWS, *SCENARIOS, *PAIRS)}
NOT_IN = {
    "embedded": {
        injection.restart_redis_empty,
        injection.restart_postgres,
        scenarios.restart_redis_between_jobs,
    },
    "shared": {scenarios.move_the_data_folder, scenarios.restart_a_paused_demo},
}


def kinds_for(mode, names=None, *, has_volume=True):
    left_out = NOT_IN[mode] | (set() if has_volume else {injection.fill_the_volume})
    faults = [KINDS[name] for name in names or KINDS]
    return [fault for fault in faults if left_out.isdisjoint(getattr(fault, "parts", [fault]))]


def schedule(mode, count, random, names, *, has_volume):
    """List the faults. Every kind has its turn, in a random order, before any has another."""
    kinds, faults = kinds_for(mode, names, has_volume=has_volume), []
    while kinds and len(faults) < count:
        faults += random.sample(kinds, len(kinds))
    return faults[:count]
