"""Which systems can write a deck, and loading one."""

from typing import TYPE_CHECKING

from django.conf import settings

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Task
from generation.models import SystemVersion
from generation.tasks import require_models
from generation.versions import DEFAULT_RETRIEVER, Models, model_version, retriever_settings
from generation.weights import fetch_weights

if TYPE_CHECKING:
    from d2s_eval.engine.presenting.drafting import Drafter

DEFAULT_SYSTEM = "deckwriter"
# A deck is written in the mode that sees all the titles, so that its slides do not repeat each other.
FOR_A_DECK = {"deckwriter": "deckwriter-deck"}


def system_names(workspace: Workspace) -> list[str]:
    names = (name for name in Models(workspace).writing(Task.SLIDE) if name not in FOR_A_DECK.values())
    return sorted(names, key=lambda name: name != DEFAULT_SYSTEM)


def deck_version(workspace: Workspace, system: str) -> SystemVersion:
    return model_version(workspace, FOR_A_DECK.get(system, system), task=Task.SLIDE)


def load_drafter(version: SystemVersion) -> "Drafter":
    """Load a system to draft slides. Only a worker or a command may call this, since it imports torch."""
    require_models()
    from d2s_eval.engine.presenting.drafting import Drafter

    retriever = retriever_settings(version.system.workspace, DEFAULT_RETRIEVER)
    fetch_weights(version.settings)
    fetch_weights(retriever)
    return Drafter(version.settings, retriever, settings.MODEL_CACHE_DIR)
