"""A system's outputs as records."""

from collections.abc import Iterable, Iterator
from typing import Any

from d2s_eval.corpus.models import Corpus
from d2s_eval.web.downloads import in_batches
from generation.models import System
from generation.versions import written_versions


def output_records(
    system: System, corpora: Iterable[Corpus], *, provenance: bool
) -> Iterator[dict[str, Any]]:
    """Yield a record for each output of the system's current version in each corpus."""
    for corpus in corpora:
        if (version := written_versions(corpus).get(system.name)) is None:
            continue
        outputs = version.outputs.filter(item__corpus=corpus)
        fields = [
            "item__paper__key",
            "item__key",
            "writer",
            "text",
            "turns",
            "rendering__page_count",
            "provenance",
        ]
        for paper, slide, writer, text, turns, pages, origin in in_batches(outputs, *fields):
            record = {"paper": paper or "", "slide": slide, "system": system.name, "text": text}
            if turns:
                record["turns"] = turns
            if pages:
                record["pages"] = pages
            if writer:
                record["writer"] = writer
            if version.fine_tuned is not None:
                record["fine_tuned"] = version.fine_tuned
            if provenance:
                record |= {"settings": version.settings, "provenance": origin}
            yield record
