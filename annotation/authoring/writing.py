"""Saving a writer's drafts, and turning a finished one into an output."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.authoring.models import Draft, Writer
from generation.models import Output


@transaction.atomic
def save_draft(
    writer: Writer, item_id: int, text: str, opened_at: datetime, order: int = 0
) -> datetime | None:
    """Save a page's text, and return the time of saving.

    Return None if the item is finished, the page is out of date, or `order` shows that the same page's later text
    arrived first. The text is then set aside for the writer to choose. A form sent without a script has no order.
    """
    now = timezone.now()
    state = {"text": text, "opened_at": opened_at, "order": order, "saved_at": now}
    draft, created = Draft.objects.select_for_update().get_or_create(
        writer=writer, item_id=item_id, defaults=state
    )
    was_overtaken = draft.opened_at == opened_at and 0 < order < draft.order
    if created or not (draft.output_id or was_overtaken or is_behind(writer, item_id, opened_at)):
        Draft.objects.filter(pk=draft.pk).update(**state)
        return now
    if text.strip() not in ("", draft.text.strip(), *map(str.strip, draft.set_aside.values())):
        draft.set_aside[opened_at.isoformat()] = text
        draft.save(update_fields=["set_aside"])
    return None


def is_behind(writer: Writer, item_id: int, opened_at: datetime) -> bool:
    """Say whether another page has saved the item since this one was opened."""
    return writer.drafts.filter(~Q(opened_at=opened_at), item=item_id, saved_at__gt=opened_at).exists()


@transaction.atomic
def settle(writer: Writer, item_id: int, key: str, *, use: bool) -> None:
    """Discard a text that was set aside, or swap it with the draft. Doing either twice changes nothing more."""
    draft = writer.drafts.select_for_update().filter(item=item_id).first()
    if draft is None or key not in draft.set_aside or (use and draft.output_id):
        return
    text = draft.set_aside.pop(key)
    if use:
        now = timezone.now()
        if draft.text.strip():
            draft.set_aside[now.isoformat()] = draft.text
        draft.text, draft.opened_at, draft.saved_at = text, now, now
    draft.save()


@transaction.atomic
def finish(writer: Writer, item_id: int, text: str, opened_at: datetime) -> bool:
    """Store the text as an output. Saving locks the draft, so two requests at once make only one output."""
    if not save_draft(writer, item_id, text, opened_at):
        return False
    output = Output.objects.create(
        version_id=writer.task.version_id,
        item_id=item_id,
        writer=writer.name,
        text=text,
        provenance={"authoring_task": writer.task_id, "finished_at": timezone.now().isoformat()},
    )
    writer.drafts.filter(item=item_id).update(output=output)
    return True
