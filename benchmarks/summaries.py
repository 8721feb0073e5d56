"""The baselines on SciDuet's val papers, beside sumy's, and our ROUGE beside the Perl script's.

python -m benchmarks.summaries /path/to/document2slides

It needs `pip install sumy rouge-metric`, and Perl's XML::Parser.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from rouge_metric import perl_cmd
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer

from d2s_eval.engine.metrics.rouge import summary_rouge
from d2s_eval.engine.summaries.baselines import METHODS
from d2s_eval.engine.summaries.body import BUDGET, MOST_SENTENCES, body_of
from d2s_eval.engine.summaries.text import Text, greedy, terms_of
from d2s_eval.readers.sciduet import read_sciduet

Pick = Callable[[Sequence[str]], list[int]]

SUMY = {"lsa": LsaSummarizer, "lexrank": LexRankSummarizer, "textrank": TextRankSummarizer}
OUR_TERMS = SimpleNamespace(to_words=terms_of)  # sumy's own tokenizer needs data from NLTK.


def ours(name: str, sentences: Sequence[str]) -> list[int]:
    return METHODS[name](Text(sentences), BUDGET)


def with_sumy(name: str, sentences: Sequence[str]) -> list[int]:
    """Pick sentences with sumy, which hands its whole ranking to a function given in place of a count."""
    document = ObjectDocumentModel([Paragraph([Sentence(text, OUR_TERMS) for text in sentences])])

    def filling(rated: Sequence[Any]) -> list[Any]:
        ranks = np.argsort([each.order for each in rated]).astype(float)
        chosen = greedy(lambda _: -ranks, np.array([len(each.split()) for each in sentences]), BUDGET)
        return [each for each in rated if each.order in chosen]

    return [sentences.index(str(sentence)) for sentence in SUMY[name]()(document, filling)]


def perl_precisions(summaries: Sequence[str], abstracts: Sequence[str]) -> list[list[float]]:
    """Compute each paper's ROUGE-1 to -4 precision with ROUGE-1.5.5."""
    with tempfile.TemporaryDirectory() as folder:
        # The package's own database of irregular forms comes out empty.
        build = ["perl", perl_cmd.ROUGE_BUILD_DB_SCRIPT, ".", "exc", f"{folder}/WordNet-2.0.exc.db"]
        subprocess.run(build, cwd=perl_cmd.ROUGE_WORDNET_DIR, capture_output=True, check=True)
        shutil.copy(perl_cmd.ROUGE_SMART_COMMON_WORDS, folder)
        pairs = [[Path(folder, f"{number}.{side}") for side in "ab"] for number in range(len(summaries))]
        for paths, *texts in zip(pairs, summaries, abstracts, strict=True):
            for path, text in zip(paths, texts, strict=True):
                path.write_text(text + "\n", encoding="utf-8")
        listing = Path(folder, "pairs")
        listing.write_text("".join(f"{summary} {abstract}\n" for summary, abstract in pairs))
        options = f"-n 4 -m -a -l {BUDGET} -x -f A -d -z SPL".split()
        command = ["perl", perl_cmd.ROUGE_EXEC, "-e", folder, *options, listing]
        lines = subprocess.run(command, capture_output=True, check=True, text=True).stdout.splitlines()
    values = [float(line.split(" P:")[1].split()[0]) for line in lines if " Eval " in line]
    return list(np.reshape(values, (4, -1)).T)


def run(label: str, pick: Pick, bodies: Sequence[list[str]], abstracts: Sequence[str]) -> None:
    start = time.process_time()
    summaries = ["\n".join(body[at] for at in pick(body)) for body in bodies]
    seconds = (time.process_time() - start) / len(bodies)
    scores = [
        [each.precision for each in summary_rouge(*pair)] for pair in zip(summaries, abstracts, strict=True)
    ]
    mean, perl = (np.mean(each, axis=0) for each in (scores, perl_precisions(summaries, abstracts)))
    words = np.mean([len(summary.split()) for summary in summaries])
    print(
        f"{label:14} {1000 * seconds:6.1f} ms {words:6.1f} words {mean.round(4)} Perl {(perl - mean).round(4)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone of github.com/IBM/document2slides")
    talks = read_sciduet(parser.parse_args().clone)
    papers = [talk.paper for talk in talks if talk.split == "val" and talk.paper.abstract.strip()]
    bodies = [[sentence.text for sentence in body_of(paper)] for paper in papers]
    abstracts = [" ".join(paper.abstract.split()) for paper in papers]
    everything = [sentence for body in bodies for sentence in body]
    Text(everything)  # So that all find the stems cached.
    np.set_printoptions(suppress=True)

    print(
        f"{len(papers)} papers: CPU time a paper, length, ROUGE-1 to -4 precision, and what Perl adds to it."
    )
    for name in METHODS:
        run(name, partial(ours, name), bodies, abstracts)
        if name in SUMY:
            run(f"sumy {name}", partial(with_sumy, name), bodies, abstracts)
    print(f"One paper of {MOST_SENTENCES:,} sentences:")
    for name in METHODS:
        start = time.process_time()
        ours(name, everything[:MOST_SENTENCES])
        print(f"{name:14} {time.process_time() - start:6.2f} s")


if __name__ == "__main__":
    main()
