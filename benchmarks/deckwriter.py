"""Slides a second: deckwriter against bartkeyword, side by side, on titles from the val split.

    python -m benchmarks.deckwriter /path/to/document2slides

Each system starts with an empty cache, so that reading and embedding the papers is timed. Loading is not.
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from d2s_eval.engine.systems import Request, default_settings, load_writer
from d2s_eval.readers.documents import Paper, Section, Talk
from d2s_eval.readers.sciduet import read_sciduet

WARM_UP = Request(
    Paper("", "Cats", "", (Section("1", "Sleep", ("Cats sleep for most of the day.",)),)), "Sleep"
)


def requests_for(talks: list[Talk]) -> list[Request]:
    return [
        Request(talk.paper, slide.title, "", tuple(each.title for each in talk.deck), place)
        for talk in talks
        for place, slide in enumerate(talk.deck)
        if slide.lines
    ]


def measure(system: str, requests: list[Request]) -> float:
    with TemporaryDirectory() as cache:
        writer = load_writer(default_settings(system), cache_dir=Path(cache), device="cpu")
        list(writer.write([WARM_UP]))
        began, cpu_began = time.perf_counter(), time.process_time()
        count = len(list(writer.write(requests)))
        rate, cpu = count / (time.perf_counter() - began), (time.process_time() - cpu_began) / count
    papers = len({request.paper.key for request in requests})
    print(
        f"{system:<16}{count:>5} slides of {papers:>3} papers {rate:8.2f} a second {cpu:8.3f} CPU-s each",
        flush=True,
    )
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sciduet", type=Path, help="a clone of IBM/document2slides")
    parser.add_argument("--papers", type=int, help="for deckwriter; default: all of val")
    parser.add_argument("--bart-slides", type=int, default=16, help="0 leaves bartkeyword out")
    options = parser.parse_args()

    talks = [talk for talk in read_sciduet(options.sciduet) if talk.split == "val"]
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    rates = {
        name: measure(name, requests_for(talks[: options.papers]))
        for name in ("deckwriter", "deckwriter-deck")
    }
    if options.bart_slides:
        # The first slides, so that BART too reads a paper once for several of them.
        bart = measure("bartkeyword", requests_for(talks)[: options.bart_slides])
        for name, rate in rates.items():
            print(f"{name}: {rate / bart:.1f}x bartkeyword")


if __name__ == "__main__":
    main()
