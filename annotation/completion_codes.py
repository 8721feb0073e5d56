"""The codes that tell Prolific how a participant left."""

from django.utils.crypto import salted_hmac

from annotation.models import Study
from d2s_eval.design.protocol import BaseDesign, CompletionCodes


def all_codes(study: Study) -> dict[str, str]:
    """Return the design's codes, with one that nobody can guess wherever it has none."""
    return {
        outcome: code or _made(study.workspace_id, study.name, outcome)
        for outcome, code in study.design.completion_codes
    }


def design_for_clone(study: Study, name: str) -> BaseDesign:
    """Replace the codes that were made for a study, which its participants know. Typed ones stay."""
    design, workspace = study.design, study.workspace_id
    codes = {
        outcome: _made(workspace, name, outcome) if code == _made(workspace, study.name, outcome) else code
        for outcome, code in design.completion_codes
    }
    return design.model_copy(update={"completion_codes": CompletionCodes(**codes)})


def _made(workspace_id: int, name: str, outcome: str) -> str:
    return (
        salted_hmac(f"completion-{workspace_id}-{name}", outcome, algorithm="sha256").hexdigest()[:8].upper()
    )
