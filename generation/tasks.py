"""The job that writes slides. Only a worker calls it, so only a worker imports torch."""

from collections.abc import Iterator
from importlib.util import find_spec

from django.conf import settings
from django.urls import reverse

from d2s_eval.engine.systems import Draft, load_writer
from d2s_eval.errors import Refusal
from d2s_eval.jobs.claims import Claim
from d2s_eval.jobs.queueing import Outcome
from generation.importing import store_outputs
from generation.models import Output, SystemVersion
from generation.weights import fetch_weights
from generation.writing import write_items

FAILURES_NAMED = 5


def generate(claim: Claim, version_id: int, item_ids: list[int]) -> Outcome:
    """Write the items that have no output yet, storing each as soon as its batch is finished."""
    version = SystemVersion.objects.get(pk=version_id)
    stored = set(version.outputs.values_list("item", flat=True))
    missing = [pk for pk in item_ids if pk not in stored]
    skipped = len(item_ids) - len(missing)
    claim(skipped, len(item_ids))
    if missing:
        for done, (pk, draft) in enumerate(_drafts(version, missing, claim), skipped + 1):
            store_outputs(version, [Output(item_id=pk, text=draft.text, provenance=draft.provenance)])
            claim(done, len(item_ids))
        message = f"{skipped:,} of them had been stored before." if skipped else ""
    else:
        message = "All were already stored."
    message = _failures(version, item_ids) or message
    return Outcome(message, _outputs_page(version, item_ids), "See the outputs")


def _drafts(version: SystemVersion, item_ids: list[int], claim: Claim) -> Iterator[tuple[int, Draft]]:
    require_models()
    fetch_weights(version.settings)
    writer = load_writer(version.settings, cache_dir=settings.MODEL_CACHE_DIR)
    is_oracle = version.settings.get("retriever", {}).get("method") == "oracle"
    return write_items(writer, item_ids, claim, is_oracle=is_oracle)


def _outputs_page(version: SystemVersion, item_ids: list[int]) -> str:
    """Return the page of the version's outputs in the run's corpus or, for a run over several, their list."""
    chosen = set(item_ids)
    corpora = {name for pk, name in version.outputs.values_list("item", "item__corpus__name") if pk in chosen}
    if len(corpora) != 1:
        return reverse("corpora")
    query = {"task": version.task, "system": version.system.name, "version": version.number}
    return reverse("corpus", args=[*corpora], query=query)


def _failures(version: SystemVersion, item_ids: list[int]) -> str:
    chosen = set(item_ids)
    rows = (
        version.failures().order_by("item").values_list("item", "item__paper__key", "item__key", "provenance")
    )
    failures = [f"{paper}/{key} ({why['failure']})" for pk, paper, key, why in rows if pk in chosen]
    if not failures:
        return ""
    named = "; ".join(failures[:FAILURES_NAMED])
    if len(failures) > FAILURES_NAMED:
        named += "; …"
    return (
        f"{len(failures):,} could not be written, and will be rated and scored as empty. "
        f"Generate again to retry any that no study has frozen: {named}"
    )


def require_models() -> None:
    if find_spec("torch") is None:
        raise Refusal('This worker has no models. In the project\'s folder, run: pip install ".[models]"')
