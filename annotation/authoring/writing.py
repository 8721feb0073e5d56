"""Saving a writer's drafts, and turning a finished one into an output."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.authoring.models import Draft, Writer
from generation.models import Output


@transaction.atomic
def save_draft(writer: Writer, item_id: int, text: str, opened_at: datetime) -> bool:
    """False where the item is finished, or where another page has saved it since this one was opened.

    So a tab that was left open on one device never overwrites what has since been written on another.
    """
    state = {"text": text, "opened_at": opened_at, "saved_at": timezone.now()}
    draft, created = writer.drafts.get_or_create(item_id=item_id, defaults=state)
    is_current = Q(opened_at=opened_at) | Q(saved_at__lte=opened_at)
    return created or bool(Draft.objects.filter(is_current, pk=draft.pk, output=None).update(**state))


@transaction.atomic
def finish(writer: Writer, item_id: int, text: str, opened_at: datetime) -> bool:
    """Saving locks the draft, so of two requests at once only the first makes an output."""
    if not save_draft(writer, item_id, text, opened_at):
        return False
    output = Output.objects.create(
        version_id=writer.task.version_id,
        item_id=item_id,
        writer=writer.name,
        text=text.strip(),
        provenance={"authoring_task": writer.task_id, "finished_at": timezone.now().isoformat()},
    )
    writer.drafts.filter(item=item_id).update(output=output)
    return True
