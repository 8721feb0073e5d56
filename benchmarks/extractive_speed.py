"""`bertsummext` on a seeded sample of SciDuet's val papers: its processor time and its ROUGE.

    python -m benchmarks.extractive_speed /path/to/document2slides [--papers 12] [--out drafts.json]

The caches start empty. Retrieval is timed, and loading the models is not. To compare with an older source
tree, run this file with that tree on PYTHONPATH and `--out`, and give the result to `--against` here.
"""

import argparse
import json
import random
import time
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

from d2s_eval.engine.metrics.rouge import paper_rouge
from d2s_eval.engine.systems import Request, default_settings, load_writer
from d2s_eval.readers.sciduet import read_sciduet


def write(requests: list[Request]) -> tuple[float, list[str]]:
    """Write the slides a batch at a time, as a job does."""
    with TemporaryDirectory() as cache:
        writer = load_writer(default_settings("bertsummext"), cache_dir=Path(cache), device="cpu")
        began, size = time.process_time(), writer.batch_size
        batches = [dict(writer.write(requests[at : at + size])) for at in range(0, len(requests), size)]
        seconds = time.process_time() - began
    return seconds, [batch[index].text for batch in batches for index in sorted(batch)]


def rouge(texts: list[str], requests: list[Request]) -> list[float]:
    pairs = zip(texts, requests, strict=True)
    return [100 * paper_rouge(text, request.reference).rouge1.f for text, request in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path, help="a clone of github.com/IBM/document2slides")
    parser.add_argument("--papers", type=int, default=12)
    parser.add_argument("--out", type=Path, help="keep the time and the slides here")
    parser.add_argument("--against", type=Path, help="compare with what another run kept")
    options = parser.parse_args()
    talks = [talk for talk in read_sciduet(options.clone) if talk.split == "val"]
    requests = [
        Request(talk.paper, slide.title, "\n".join(slide.lines))
        for talk in random.Random(0).sample(talks, len(talks))[: options.papers]
        for slide in talk.deck
        if slide.lines
    ]
    seconds, texts = write(requests)
    scores = rouge(texts, requests)
    print(f"{len(texts)} slides in {seconds:.1f} processor seconds; ROUGE-1 F {mean(scores):.2f}")
    if options.out:
        options.out.write_text(json.dumps({"seconds": seconds, "texts": texts}))
    if options.against:
        other = json.loads(options.against.read_text())
        gaps = [ours - theirs for ours, theirs in zip(scores, rouge(other["texts"], requests), strict=True)]
        same = sum(ours == theirs for ours, theirs in zip(texts, other["texts"], strict=True))
        print(
            f"{other['seconds'] / seconds:.2f} times as fast; {same} slides are the same; "
            f"ROUGE-1 F differs by {mean(gaps):+.2f} (SE {stdev(gaps) / len(gaps) ** 0.5:.2f})"
        )


if __name__ == "__main__":
    main()
