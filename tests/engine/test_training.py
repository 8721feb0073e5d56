import json
import random

import pytest

from engine.encoder import Encoder
from engine.oracle import greedy_oracle
from engine.systems import Request, load_writer
from engine.training import train_extractor
from readers.documents import Paper, Section, Slide, Talk


def talks(seed, count):
    """Talks whose slides copy the one sentence that holds the title's word."""
    rng = random.Random(seed)
    for key in range(count):
        words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(36)]
        sentences = tuple(" ".join(words[start : start + 3]) for start in range(0, 36, 3))
        deck = tuple(Slide(line, line.split()[1], (line,), (1,)) for line in sentences)
        yield Talk(Paper(str(key), "", "", (Section("1", "All", sentences),)), "", deck)


@pytest.fixture
def train(systems, tmp_path):
    def run(train, val, seed=0, progress=lambda done, total: None):
        settings = systems["bertsummext"]
        return train_extractor(train, val, settings, cache_dir=tmp_path, seed=seed, progress=progress)

    return run


def test_the_oracle_takes_what_adds_to_the_match_and_then_stops():
    sentences = ["Moss likes shade.", "Cars are fast.", "Moss likes shade a lot.", "Rain helps too."]
    assert greedy_oracle(sentences, "moss likes shade\nrain helps", 3) == [0, 3]
    assert greedy_oracle(sentences, "moss likes shade\nrain helps", 1) == [0]
    assert greedy_oracle(sentences, "nothing shared", 3) == []


def test_the_head_learns_to_pick_for_titles_it_has_not_seen(train, systems, tmp_path):
    trained = train(list(talks(0, 20)), list(talks(1, 2)))
    writer = load_writer(
        systems["bertsummext"] | {"sentences": 1}, cache_dir=tmp_path, weights=trained.weights
    )
    [talk] = talks(2, 1)
    drafts = writer.write([Request(talk.paper, slide.title) for slide in talk.deck])
    assert [draft.text for _, draft in drafts] == [slide.lines[0] for slide in talk.deck]
    metrics = json.loads(json.dumps(trained.metrics))
    assert metrics["val_loss"] == min(epoch["val_loss"] for epoch in metrics["epochs"])


def test_a_stopped_training_encodes_no_paper_twice_and_its_seed_decides_the_result(train, monkeypatch):
    splits = list(talks(0, 3)), list(talks(1, 1))
    sizes, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, texts: sizes.append(len(texts)) or encode(self, texts)
    )

    def stop_after_two(done, total):
        if done == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(*splits, progress=stop_after_two)
    steps = []
    resumed = train(*splits, progress=lambda *step: steps.append(step))

    assert sum(size > 1 for size in sizes) == 2 * 4  # Each paper's passages, and its sentences.
    assert steps == [(done, len(steps)) for done in range(1, len(steps) + 1)]
    assert resumed.weights == train(*splits).weights != train(*splits, seed=1).weights


@pytest.mark.parametrize("split", ["train", "val"])
def test_a_split_with_no_written_slide_is_refused(train, paper, split):
    splits = {"train": list(talks(0, 1)), "val": list(talks(1, 1))}
    splits[split] = [Talk(paper, split, (Slide("0", "Picture", (" ",), (1,)),))]
    with pytest.raises(ValueError, match=f"The {split} split has no slides with text"):
        train(**splits)
