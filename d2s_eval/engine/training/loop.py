"""The one training loop: seeded, resumable, and keeping the weights with the lowest val loss."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from d2s_eval.engine.files import written_whole
from d2s_eval.engine.systems import Settings
from d2s_eval.engine.training.recipes import Curve, Recipe, best_check
from d2s_eval.readers.documents import Talk

Example = TypeVar("Example")


class Trainer(ABC, Generic[Example]):
    """One kind of model's training. It is constructed as `Trainer(settings, recipe, runtime, cache_dir, folder)`."""

    model: nn.Module  # What requires a gradient in it is trained.
    settings: Settings = {}  # What must be added to a system's, for it to load these weights.
    findings: dict[str, Any] = {}  # For the training's record.

    def survey(self, train: Sequence[Talk]) -> None:
        """Learn what `examples` must know of the whole train split."""

    @abstractmethod
    def examples(self, talk: Talk) -> list[Example]:
        """Build a talk's examples. Keep costly results on disk, since a resumed run asks again."""

    def start(self, train: Sequence[Example]) -> None:
        """Get ready for the first step."""

    @abstractmethod
    def loss(self, batch: Sequence[Example]) -> Tensor: ...

    @abstractmethod
    def weights(self) -> dict[str, Tensor]:
        """Return the weights to save, named as `d2s_eval.engine.trained` expects."""


def count_steps(recipe: Recipe, examples: int) -> int:
    return recipe.epochs * math.ceil(examples / recipe.batch_size)


def descend(loss: Tensor, optimizer: torch.optim.Optimizer) -> float:
    if not loss.isfinite():
        raise ValueError("The loss stopped being a number. Try another seed.")
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


@dataclass
class Loop(Generic[Example]):
    trainer: Trainer[Example]
    train: Sequence[Example]
    val: Sequence[Example]
    recipe: Recipe
    seed: int
    folder: Path

    def run(self, progress: Callable[[int], None], checked: Callable[[Curve], object]) -> tuple[Path, Curve]:
        """Return the best weights' file, and the curve. A resumed run ends just as an unbroken one would."""
        self.trainer.start(self.train)
        trained = {
            name: weight for name, weight in self.trainer.model.named_parameters() if weight.requires_grad
        }
        optimizer = torch.optim.AdamW(trained.values(), weight_decay=0 if self.recipe.plain_adam else 0.01)
        resume_point = self.folder / "resume.pt"
        curve: Curve = []
        if resume_point.exists():
            saved = torch.load(resume_point, map_location="cpu", weights_only=True)
            self.trainer.model.load_state_dict(saved["weights"], strict=False)
            optimizer.load_state_dict(saved["optimizer"])
            curve = saved["curve"]

        steps = count_steps(self.recipe, len(self.train))
        checks = self.recipe.epochs * self.recipe.checks_per_epoch
        check_at = {math.ceil(steps * check / checks) for check in range(1, checks + 1)}
        losses: list[float] = []
        for step, batch in enumerate(self._batches(), 1):
            if curve and step <= curve[-1]["step"]:
                continue
            losses.append(self._step(step, steps, batch, optimizer))
            if step in check_at:
                curve.append(
                    {"step": step, "train_loss": sum(losses) / len(losses), "val_loss": self._val_loss()}
                )
                losses.clear()
                if best_check(curve) is curve[-1]:
                    with written_whole(self._weights_at(step)) as unfinished:
                        save_file(
                            {name: each.contiguous() for name, each in self.trainer.weights().items()},
                            unfinished,
                        )
                with written_whole(resume_point) as unfinished:
                    torch.save(
                        {"weights": trained, "optimizer": optimizer.state_dict(), "curve": curve}, unfinished
                    )
                for beaten in set(self.folder.glob("*.safetensors")) - {
                    self._weights_at(best_check(curve)["step"])
                }:
                    beaten.unlink()
                checked(curve)
            progress(step)
        return self._weights_at(best_check(curve)["step"]), curve

    def _batches(self) -> Iterator[list[Example]]:
        shuffling = torch.Generator().manual_seed(self.seed)
        for _ in range(self.recipe.epochs):
            for batch in torch.split(
                torch.randperm(len(self.train), generator=shuffling), self.recipe.batch_size
            ):
                yield [self.train[index] for index in batch.tolist()]

    def _step(self, step: int, steps: int, batch: list[Example], optimizer: torch.optim.Optimizer) -> float:
        torch.manual_seed(self.seed * steps + step)  # So that dropout is the same after a resume.
        optimizer.param_groups[0]["lr"] = self.recipe.rate_at(step, steps)
        self.trainer.model.train()
        return descend(self.trainer.loss(batch), optimizer)

    @torch.no_grad()
    def _val_loss(self) -> float:
        self.trainer.model.eval()
        size = self.recipe.batch_size
        batches = [self.val[start : start + size] for start in range(0, len(self.val), size)]
        return sum(self.trainer.loss(batch).item() * len(batch) for batch in batches) / len(self.val)

    def _weights_at(self, step: int) -> Path:
        return self.folder / f"step-{step}.safetensors"
