"""Yes or no, one of several and several of several, about an output or about the item."""

from dataclasses import replace

import numpy as np
import pandas as pd

from d2s_eval.stats import frames
from d2s_eval.stats.agreement import nominal_agreement
from d2s_eval.stats.answers.table import Answers, Settings
from d2s_eval.stats.bias import position_effect
from d2s_eval.stats.frames import Codes, Factor, Mask, Scores, cross
from d2s_eval.stats.outcomes import Family, Judging
from d2s_eval.stats.pairs import Pairs, pair_errors
from d2s_eval.stats.schema import OptionsDimension, OptionShare, PairVerdict
from d2s_eval.stats.shares import Shares

MAX_OPTIONS = 100


class Options(Answers):
    """An answer is one rater's choice for one output, or for the item where the system is empty."""

    what, is_share = "options", True

    def __init__(self, frame: pd.DataFrame, settings: Settings) -> None:
        super().__init__(frame, settings, ["option", "chosen"])
        self.scores = frames.read_scores(frame, "chosen", self.what, needs_system=False)
        self.option, self.position = (
            frames.read_names(frame, "option", self.what),
            self.optional_numbers("position"),
        )
        self.refuse(~np.isin(self.scores.value, [0, 1]), "chosen is neither 0 nor 1")
        self.answer = cross(self.rounds(), self.scores.system.codes)
        repeated = pd.Index(cross(self.answer, self.option.codes)).duplicated()
        self.refuse(repeated, "the rater has already answered this; tell rounds apart by a column “round”")
        about_item = self.scores.system.among([""])
        with_systems = self.dimension.among(self.dimension.where(~about_item).names)
        self.refuse(
            about_item & with_systems, "the system is blank, though other rows of this question name one"
        )
        for name in self.dimension.names:
            offered = self.option.where(self.dimension.among([name])).names
            if len(offered) > MAX_OPTIONS:
                raise ValueError(
                    f"The question {name!r} has {len(offered):,} options; the limit is {MAX_OPTIONS}."
                )
            if (option := settings.of(name).get("option", offered[0])) not in offered:
                raise ValueError(f"The question {name!r} has no option {option!r}.")

    def summarise(self, name: str, rows: Mask) -> OptionsDimension:
        size, question = self.size(rows), self.settings.of(name)
        lower_is_better, leading = question.get("lower_is_better", False), self._leading(name)
        offered = self._offered(rows)
        chosen = np.bincount(self.answer[rows], self.scores.value[rows])[self.answer[rows]]
        is_single = bool((chosen == 1).all())
        # Of two options that exclude each other, one says everything.
        is_binary = is_single and len(offered) == 2 and leading in offered
        family = Family(len(size["systems"]), 1 if is_binary else len(offered))
        judging = self.judging(name, rows)
        # A stopping rule watches only the leading option, and the others' tests would not allow for it.
        tests_others = not is_binary and not judging.stopped
        options = [
            self._share(
                option,
                rows,
                family,
                lower_is_better and option == leading,
                judging if tests_others or option == leading else None,
            )
            for option in offered
        ]
        main = next((each for each in options if each["option"] == leading), None)
        standings, verdicts = (main["standings"], main["verdicts"]) if main else ([], [])
        own = rows & self.option.among([leading])
        answers, labels = self._chosen_sets(rows)
        return {
            "type": "options",
            "lower_is_better": lower_is_better,
            **size,
            "about": "output" if size["systems"] else "item",
            "option": leading,
            "is_single": is_single,
            "n_options_tested": family.options,
            "standings": standings,
            "verdicts": verdicts,
            **self.conclusions(name, judging, standings, verdicts),
            "options": options,
            **nominal_agreement(answers, answers.outputs, labels, self.settings.seed),
            "position": position_effect(self.scores.where(own), self.position[own])
            if size["systems"]
            else None,
        }

    def pairs(self, name: str, rows: Mask) -> Pairs:
        return pair_errors(
            self.scores.where(rows & self.option.among([self._leading(name)])), are_shares=True
        )

    def _offered(self, rows: Mask) -> list[str]:
        """List the options in the table's order."""
        return [self.option.names[code] for code in pd.unique(self.option.codes[rows]).tolist()]

    def _leading(self, name: str) -> str:
        """Name the option that the standings are of: the declared one, or "yes", or the table's first."""
        offered = self._offered(self.dimension.among([name]))
        usual = next((option for option in offered if option.casefold() == "yes"), offered[0])
        return self.settings.of(name).get("option", usual)

    def _share(
        self, option: str, rows: Mask, family: Family, lower_is_better: bool, judging: Judging | None
    ) -> OptionShare:
        scores = self.scores.where(rows & self.option.among([option]))
        pooled = Shares(replace(scores, system=Factor(np.zeros(len(scores), np.intp), [""])))
        by_system = Shares(scores) if family.systems else None
        verdicts: list[PairVerdict] = by_system.verdicts(family, judging) if by_system and judging else []
        agreement = nominal_agreement(
            scores, scores.outputs, scores.value.astype(np.intp), self.settings.seed
        )
        return {
            "option": option,
            "n_offered": len(scores),
            "n_chosen": int(scores.value.sum()),
            "share": pooled.shares[0],
            **pooled.interval(0),
            "standings": by_system.standings(lower_is_better) if by_system else [],
            "verdicts": verdicts,
            "log_odds": by_system.log_odds() if by_system else [],
            "krippendorff": agreement["krippendorff"],
        }

    def _chosen_sets(self, rows: Mask) -> tuple[Scores, Codes]:
        """Return one row for each answer, and a number for the set of options that it chose."""
        _, first, answer = np.unique(self.answer[rows], return_index=True, return_inverse=True)
        option = self.option.where(rows)
        grid = np.zeros((len(first), len(option)), np.intp)
        grid[answer, option.codes] = self.scores.value[rows]
        return self.scores.where(np.flatnonzero(rows)[first]), cross(*grid.T)
