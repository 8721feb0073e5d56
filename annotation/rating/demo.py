"""The studies that `d2s-eval demo` opens."""

import json
from collections import defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path

from django.conf import settings
from django.db import transaction

from annotation.lifecycle import create_study
from annotation.models import Study
from d2s_eval.accounts.models import Role, User, Workspace
from d2s_eval.design.presets import d2s_design
from d2s_eval.design.protocol import Design
from d2s_eval.readers.sciduet import read_sciduet
from generation.importing import import_talks, store_outputs
from generation.models import Output, SystemVersion
from generation.versions import version_of

FOLDER = settings.ASSETS_DIR / "fixtures" / "demo"
FOURTH_SYSTEM = "model-written"
NOTICE = (
    "This is a demonstration. Its papers and their decks are invented, and were written by a language model."
)


def demo_researcher(workspace: Workspace) -> User:
    """Return an account with no password, which only a one-time link can enter."""
    user, created = User.objects.get_or_create(
        email="demo@localhost", defaults={"workspace": workspace, "role": Role.OWNER}
    )
    if created:
        user.set_unusable_password()
        user.save()
    return user


@transaction.atomic
def bundled_study(workspace: Workspace, places: int) -> Study:
    # In no split, so that invented papers never slip into a run or a score on the test split.
    corpus = import_talks(workspace, "demo", [replace(talk, split="") for talk in read_sciduet(FOLDER)])
    items = {(paper, key): pk for paper, key, pk in corpus.items.values_list("paper__key", "key", "pk")}
    by_system = defaultdict(list)
    for file in ("generated.jsonl", "model-written.jsonl"):
        for record in map(json.loads, (FOLDER / file).read_bytes().splitlines()):
            by_system[record["system"]].append(record)

    for system, records in by_system.items():
        kind = SystemVersion.Kind.UPLOAD if system == FOURTH_SYSTEM else SystemVersion.Kind.MODEL
        first = records[0]
        version = version_of(
            workspace, system, kind, first.get("settings", {}), fine_tuned=first.get("fine_tuned")
        )
        outputs = [
            Output(
                item_id=items[each["paper"], each["slide"]],
                text=each["text"],
                provenance=each.get("provenance", {}),
            )
            for each in records
        ]
        store_outputs(version, outputs)

    design = d2s_design(corpus.name, FOURTH_SYSTEM, split="", places=places)
    return _study(workspace, "demo", design.model_copy(update={"consent": f"{NOTICE}\n\n{design.consent}"}))


def sciduet_study(workspace: Workspace, path: Path, places: int) -> Study:
    corpus = import_talks(workspace, "sciduet", read_sciduet(path))
    return _study(workspace, "d2s", d2s_design(corpus.name, places=places))


def _study(workspace: Workspace, stem: str, design: Design) -> Study:
    """Return an earlier start's study if it has this design and is not closed, and otherwise create one."""
    for number in count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        study = workspace.studies.filter(name=name).first()
        if study is None:
            break
        if study.design == design and study.status != Study.Status.CLOSED:
            return study
    return create_study(workspace, name, design)
