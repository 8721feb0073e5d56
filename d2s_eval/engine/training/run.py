"""Training one model, from talks to a file of weights."""

import random
import shutil
from collections.abc import Callable, Sequence, Sized
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import torch

from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.files import file_sha256, written_whole
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.shipped import weights_path
from d2s_eval.engine.systems import RETRIEVER, Settings
from d2s_eval.engine.training.loop import Loop, Trainer, count_steps
from d2s_eval.engine.training.recipes import METHODS, Curve, Recipe, best_check
from d2s_eval.readers.documents import Talk

USUAL_SENTENCES = 20  # That a paper gives to learn from.


def train(
    settings: Settings,
    recipe: Recipe,
    train_talks: Sequence[Talk],
    val_talks: Sequence[Talk],
    *,
    folder: Path,
    cache_dir: Path,
    seed: int = 0,
    device: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    checked: Callable[[Curve], object] = lambda curve: None,
) -> dict[str, Any]:
    """Train the system or the dense retriever that `settings` describes.

    Returns a record of the training. Its `settings`, laid over those given, load the result from `cache_dir`.
    A run that stopped carries on from what it left in `folder`, which is the caller's to remove.
    """
    if summarises := settings.get("task") == "summary":
        train_talks, val_talks = _with_abstracts(train_talks), _with_abstracts(val_talks)
        _require("papers with an abstract", train_talks, val_talks)
    else:
        train_talks, val_talks = _written(train_talks), _sample(_written(val_talks), recipe.val_slides)
        _require("slides with text", train_talks, val_talks)
    papers = len(train_talks) + len(val_talks)
    # Labelled sentences cannot be counted before the papers are read, so until then the total is a guess.
    total = papers + count_steps(
        recipe, sum(USUAL_SENTENCES if summarises else len(talk.deck) for talk in train_talks)
    )
    runtime, base = Runtime.fastest(device), _base_model(settings, recipe)

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        make_trainer = resolve_name(METHODS[settings.get("system", RETRIEVER)].trainer)
        trainer: Trainer[Any] = make_trainer(settings | base, recipe, runtime, cache_dir, folder)
        trainer.survey(train_talks)
        train_set: list[Any] = []
        val_set: list[Any] = []
        done = count(1)
        for talks, examples in ((train_talks, train_set), (val_talks, val_set)):
            for talk in talks:
                examples += trainer.examples(talk)
                progress(next(done), total)
        _require("sentences that match their abstracts", train_set, val_set)
        total = papers + count_steps(recipe, len(train_set))
        loop = Loop(trainer, train_set, val_set, recipe, seed, folder)
        weights, curve = loop.run(lambda step: progress(papers + step, total), checked)

    unit = "sentences" if summarises else "slides"
    return {
        "settings": base | trainer.settings | {"weights_sha256": _keep(weights, cache_dir)},
        "recipe": asdict(recipe),
        "seed": seed,
        "retriever": settings.get("retriever"),
        "train_papers": len(train_talks),
        f"train_{unit}": len(train_set),
        f"val_{unit}": len(val_set),
        **trainer.findings,
        "best": best_check(curve),
        "curve": curve,
        **runtime.provenance(),
    }


def _require(what: str, train: Sized, val: Sized) -> None:
    for found, split, purpose in ((train, "train", "learn from"), (val, "val", "choose weights by")):
        if not found:
            raise ValueError(f"The {split} split has no {what} to {purpose}.")


def _base_model(settings: Settings, recipe: Recipe) -> Settings:
    if not recipe.base_model:
        return {name: settings[name] for name in ("model", "revision") if name in settings}
    if "model" not in settings:
        raise ValueError(f"{settings['system']} is trained from scratch, so it takes no base model.")
    return asdict(Checkpoint.pinned(recipe.base_model))


def _with_abstracts(talks: Sequence[Talk]) -> list[Talk]:
    return [talk for talk in talks if talk.paper.abstract.strip()]


def _written(talks: Sequence[Talk]) -> list[Talk]:
    decks = (tuple(slide for slide in talk.deck if "".join(slide.lines).strip()) for talk in talks)
    return [replace(talk, deck=deck) for talk, deck in zip(talks, decks, strict=True) if deck]


def _sample(talks: list[Talk], size: int | None) -> list[Talk]:
    """Sample the same slides whatever the seed, so that val losses can be compared between runs."""
    slides = [id(slide) for talk in talks for slide in talk.deck]
    chosen = set(random.Random(0).sample(slides, min(len(slides), size or len(slides))))
    return _written(
        [replace(talk, deck=tuple(one for one in talk.deck if id(one) in chosen)) for talk in talks]
    )


def _keep(weights: Path, cache_dir: Path) -> str:
    checksum = file_sha256(weights)
    if not (path := weights_path(checksum, cache_dir)).exists():
        with written_whole(path) as unfinished:
            shutil.copyfile(weights, unfinished)
    return checksum
