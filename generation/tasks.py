"""The jobs that run models. Only a worker calls them, so only a worker imports torch."""

import hashlib
from importlib.util import find_spec

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from corpus.models import Corpus, Paper, Split
from d2s_eval.errors import Refusal
from d2s_eval.jobs.claims import Claim
from d2s_eval.jobs.queueing import Progress
from engine.systems import default_settings, load_writer
from generation.importing import store_outputs
from generation.models import Output, SystemVersion
from generation.versions import version_of
from generation.writing import write_items
from readers.documents import Talk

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
    weights = version.weights.read() if version.weights else None
    writer = load_writer(version.settings, cache_dir=settings.MODEL_CACHE_DIR, weights=weights)
    for done, (pk, draft) in enumerate(write_items(writer, missing, claim), skipped + 1):
        store_outputs(version, [Output(item_id=pk, text=draft.text, provenance=draft.provenance)])
        claim(done, len(item_ids))
    return _failures(version, item_ids) or (f"{skipped:,} were already stored." if skipped else "")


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


def train(progress: Progress, system: str, corpus_ids: list[int], seed: int) -> str:
    require_models()
    from engine.training import train_extractor

    corpora = list(Corpus.objects.filter(pk__in=corpus_ids))
    recipe = default_settings(system)
    try:
        trained = train_extractor(
            _talks(corpora, Split.TRAIN),
            _talks(corpora, Split.VAL),
            recipe,
            cache_dir=settings.MODEL_CACHE_DIR,
            seed=seed,
            progress=progress,
        )
    except ValueError as error:
        raise Refusal(str(error)) from error

    checksum = hashlib.sha256(trained.weights).hexdigest()
    version = version_of(
        corpora[0].workspace,
        system,
        SystemVersion.Kind.MODEL,
        recipe | {"weights_sha256": checksum},
        fine_tuned=True,
        weights=default_storage.save(f"weights/{checksum}.safetensors", ContentFile(trained.weights)),
        training={"corpora": [corpus.name for corpus in corpora], "seed": seed} | trained.metrics,
    )
    return f"Stored as version {version.number} of {system}."


def _talks(corpora: list[Corpus], split: Split) -> list[Talk]:
    papers = Paper.objects.filter(corpus__in=corpora, split=split).prefetch_related("items")
    return [Talk(paper.document, split, tuple(item.slide for item in paper.items.all())) for paper in papers]


def require_models() -> None:
    if find_spec("torch") is None:
        raise Refusal('This worker has no models. In the project\'s folder, run: pip install ".[models]"')
