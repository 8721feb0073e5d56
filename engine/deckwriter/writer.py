"""Writing a slide from the sentences closest to its title."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from torch.nn.functional import normalize

from engine.encoder import load_encoder
from engine.passages import cut_passages
from engine.runtime import Runtime
from engine.systems import Draft, Request, Settings


class DeckWriter:
    batch_size = 64

    def __init__(self, settings: Settings, runtime: Runtime, cache_dir: Path) -> None:
        self._encoder, self._cache_dir = load_encoder(settings, runtime), cache_dir
        self._reads_deck = settings["reads_deck"]

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        for index, request in enumerate(requests):
            passages = cut_passages(request.paper, 1)
            sources = [(text, each.heading) for each in passages for text in each.sentences]
            vectors = normalize(self._encoder.encode_once([text for text, _ in sources], self._cache_dir))
            titles, place = request.deck() if self._reads_deck else ((request.title,), 0)
            used: list[int] = []
            for title in self._encoder.encode(titles[: place + 1]):
                ranked = (vectors @ title).argsort(descending=True).tolist()
                picked = sorted([each for each in ranked if each not in used][:3] or ranked[:1])
                used += picked
            evidence = [{"text": sources[each][0], "heading": sources[each][1]} for each in picked]
            text = "\n".join(" ".join(each["text"].split()) for each in evidence)
            yield index, Draft(text, {"evidence": evidence})
