"""Writing items so that neither a small device nor one bad item stops the run."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from d2s_eval.corpus.models import Item, Paper, Task
from d2s_eval.engine.systems import Draft, Refused, Request, Unavailable, Writer
from d2s_eval.jobs.claims import Claim
from d2s_eval.readers import documents

logger = logging.getLogger(__name__)

MAX_DEATHS = 3  # Fewer than a job's attempts, so that the item is given up and not the job.
MAX_ERRORS = 2
HARMLESS = Request(
    documents.Paper("", "Cats", "", (documents.Section("1", "Sleep", ("Cats sleep.",)),)), "Sleep"
)


def write_items(
    writer: Writer, item_ids: Sequence[int], claim: Claim, *, is_oracle: bool = False
) -> Iterator[tuple[int, Draft]]:
    """Yield a draft for every item. One that failed is empty, and its provenance has the `failure`."""
    document = lru_cache(writer.batch_size)(lambda pk: Paper.objects.get(pk=pk).document)
    deck = lru_cache(writer.batch_size)(_deck_titles)

    def request(item: Item) -> Request:
        if item.task == Task.SUMMARY:
            return Request(document(item.paper_id), item.title)
        titles = deck(item.paper_id)
        reference = item.reference if is_oracle else ""
        place = list(titles).index(item.pk)
        return Request(document(item.paper_id), item.title, reference, tuple(titles.values()), place)

    waiting, size = list(item_ids), writer.batch_size
    errors: Counter[int] = Counter()
    while waiting:
        first = waiting[0]
        if claim.deaths[first] >= MAX_DEATHS:
            yield waiting.pop(0), _failed(writer, f"The worker died {MAX_DEATHS} times while writing it.")
            continue

        batch = waiting[: 1 if claim.deaths[first] else size]  # Alone, so a crash can be blamed on it.
        items = Item.objects.in_bulk(batch)
        requests = [request(items[pk]) for pk in batch]
        claim.take_up(batch)
        outcome = _attempt(writer, requests)
        if isinstance(outcome, dict):
            yield from ((pk, outcome[index]) for index, pk in enumerate(batch))
            del waiting[: len(batch)]
        elif len(batch) > 1:  # Halving both fits the device's memory and closes in on a bad item.
            size = len(batch) // 2
            logger.warning("Halving the batch to %s after %s", size, outcome)
        else:
            errors[first] += 1
            if errors[first] == MAX_ERRORS:
                yield waiting.pop(0), _failed(writer, outcome)
                size = writer.batch_size


def _deck_titles(paper_id: int) -> dict[int, str]:
    return dict(Item.objects.slides().filter(paper=paper_id).values_list("pk", "title"))


def _attempt(writer: Writer, requests: Sequence[Request]) -> dict[int, Draft] | str:
    """Write a batch, or return its error as text, since a traceback would hold on to the device's memory."""
    try:
        return dict(writer.write(requests))
    except OSError:  # A full disk or an endpoint that is down is no item's fault.
        raise
    except Refused as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _failed(writer: Writer, reason: str) -> Draft:
    """Blame the item only if the writer can write another. Otherwise the job fails, and nothing is stored."""
    try:
        list(writer.write([HARMLESS]))
    except Refused as error:  # Some services answer a bad key or an empty account as they do a bad prompt.
        raise Unavailable(str(error)) from None
    return Draft("", {"failure": reason})
