"""The job that writes slides. Only a worker calls it, so only a worker imports torch."""

from importlib.util import find_spec

from django.conf import settings

from d2s_eval.errors import Refusal
from d2s_eval.jobs.claims import Claim
from engine.systems import load_writer
from generation.importing import store_outputs
from generation.models import Output, SystemVersion
from generation.weights import fetch_weights
from generation.writing import write_items

FAILURES_NAMED = 5


def generate(claim: Claim, version_id: int, item_ids: list[int]) -> str:
    """Each slide is stored as soon as its batch is finished, and stored slides are skipped."""
    version = SystemVersion.objects.get(pk=version_id)
    stored = set(version.outputs.values_list("item", flat=True))
    missing = [pk for pk in item_ids if pk not in stored]
    skipped = len(item_ids) - len(missing)
    claim(skipped, len(item_ids))
    if not missing:
        return _failures(version, item_ids) or "All were already stored."

    require_models()
    fetch_weights(version.settings)
    writer = load_writer(version.settings, cache_dir=settings.MODEL_CACHE_DIR)
    is_oracle = version.settings.get("retriever", {}).get("method") == "oracle"
    for done, (pk, draft) in enumerate(write_items(writer, missing, claim, is_oracle=is_oracle), skipped + 1):
        store_outputs(version, [Output(item_id=pk, text=draft.text, provenance=draft.provenance)])
        claim(done, len(item_ids))
    return _failures(version, item_ids) or (f"{skipped:,} of them had been stored before." if skipped else "")


def _failures(version: SystemVersion, item_ids: list[int]) -> str:
    chosen = set(item_ids)
    rows = (
        version.failures().order_by("item").values_list("item", "item__paper__key", "item__key", "provenance")
    )
    failures = [f"{paper}/{key} ({why['failure']})" for pk, paper, key, why in rows if pk in chosen]
    if not failures:
        return ""
    named = "; ".join(failures[:FAILURES_NAMED]) + "; …" * (len(failures) > FAILURES_NAMED)
    return f"{len(failures):,} could not be written (generate again to retry): {named}"


def require_models() -> None:
    if find_spec("torch") is None:
        raise Refusal('This worker has no models. In the project\'s folder, run: pip install ".[models]"')
