"""The recordings of a study whose traits are measured, and how its groups differ in them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.data.prepare import Clip
from hearwhy.model.peers import SEXES, People
from hearwhy.model.typicals import Typical, Typicals
from hearwhy.parallel.workers import in_processes
from hearwhy.reasons.scoring import Contrast
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.records import Estimate, rounded
from hearwhy.training.splits import Splits
from hearwhy.traits.batches import measure_each
from hearwhy.traits.table import STEPS, TRAITS, opening
from hearwhy.traits.terms import OPENING_S

MEASURED, MEASURED_S = 140, 600.0  # recordings, and their seconds together
MEASURING_S = 0.008  # for each second
OUTLYING_SDS = 3.0
AGE_PRIOR = 5.0  # in speakers who show no trend


@dataclass(frozen=True, eq=False)
class TraitSample:
    """One recording for each speaker and group. `sides` is 1 for the contrast's high side, -1 for its low one, or 0.

    `positions` has a column for each trait, with NaN where it cannot be measured.
    """

    rows: Array
    groups: Array
    sides: Array
    positions: Array
    people: People
    tasks: Array
    contrast: Contrast
    names: tuple[str, str]  # of the high side and the low one

    @classmethod
    def of(cls, splits: Splits, clips: Sequence[Clip]) -> Self | None:
        return cls.begun(splits, clips)()

    @classmethod
    def begun(cls, splits: Splits, clips: Sequence[Clip]) -> Callable[[], Self | None]:
        """Workers measure from now on. It gives None if either side has too few speakers to be described."""
        labels, sides, contrast, names = _sides(splits)
        order = np.random.default_rng(splits.seed).permutation(len(labels))
        seconds = np.mean([min(clip.quality.speech_s, OPENING_S) for clip in clips])
        groups = np.unique(labels[labels != ""])
        each_group = max(2 * SMALLEST_GROUP, int(min(MEASURED, MEASURED_S / seconds)) // max(1, len(groups)))
        chosen = []
        for group in groups:
            own = order[labels[order] == group]
            firsts = np.sort(np.unique(splits.groups[own], return_index=True)[1])
            chosen += own[firsts][:each_group].tolist()
        rows = np.array(chosen, dtype=int)
        if any(splits.speakers_in(rows[sides[rows] == side]) < SMALLEST_GROUP for side in (1, -1)):
            return lambda: None
        sounds = [opening(clips[row].speech()) for row in rows]
        measured = in_processes(measure_each, sounds, work_s=MEASURING_S * seconds * len(rows))
        tasks = np.array([clips[row].recording.task for row in rows])
        return lambda: cls(
            rows,
            labels[rows],
            sides[rows],
            _tamed(np.array(list(measured)), labels[rows], tasks),
            splits.people[rows],
            tasks,
            contrast,
            names,
        )

    @property
    def held_fixed(self) -> tuple[str, ...]:
        """What is known of enough speakers, and varies among them."""
        ages = self.people.ages[np.isfinite(self.people.ages)]
        known = {
            "age": len(ages) >= 2 * SMALLEST_GROUP and ages.std() > 0,
            "sex": all(np.sum(self.people.sexes == sex) >= SMALLEST_GROUP for sex in SEXES),
        }
        return tuple(name for name, is_known in known.items() if is_known)

    def within_tasks(self) -> Array:
        """The positions from their task's mean, since vowels and sentences differ more than any two classes."""
        centred = self.positions.copy()
        for task in np.unique(self.tasks):
            own = self.positions[self.tasks == task]
            centred[self.tasks == task] -= np.nansum(own, axis=0) / np.isfinite(own).sum(axis=0).clip(min=1)
        return centred

    def is_measured(self, column: int) -> bool:
        known = np.isfinite(self.positions[:, column])
        return all(known[self.sides == side].sum() >= SMALLEST_GROUP for side in (1, -1))

    def typicals(self) -> Typicals:
        traits = {}
        for column, name in enumerate(TRAITS):
            if self.is_measured(column):
                effects, _ = self._fitted(column, self.groups)
                traits[name] = Typical(
                    groups=effects["group"],
                    by_sex=effects["sex"],
                    by_task=effects["task"],
                    per_year=effects["age"].get("", 0),
                )
        ages = self.people.ages[~np.isnan(self.people.ages)]
        if len(ages) < 2 * SMALLEST_GROUP:
            return Typicals(traits=traits)
        # From the mean and SD, so that no one person's age is given.
        youngest, mean, oldest = (ages.mean() + np.array([-1.7, 0, 2]) * ages.std()).round(2).tolist()
        return Typicals(traits=traits, ages=(youngest, mean, oldest))

    def difference(self, column: int) -> Estimate:
        """The high side's position less the low side's, with age, sex and task held fixed."""
        groups = np.array(["low", "", "high"])[self.sides + 1]
        effects, error = self._fitted(column, groups)
        value = effects["group"]["high"] - effects["group"]["low"]
        return Estimate(value=rounded(value), low=rounded(value - error), high=rounded(value + error))

    def _fitted(self, column: int, groups: Array) -> tuple[dict[str, dict[str, float]], float]:
        """By least squares. Also the 95% margin of the difference between the first two groups."""
        known = np.isfinite(self.positions[:, column]) & (groups != "")
        names, sizes = np.unique(groups[known], return_counts=True)
        known &= np.isin(groups, names[sizes >= SMALLEST_GROUP])
        terms = {("group", name): groups[known] == name for name in np.unique(groups[known]).tolist()}
        priors = [0.0] * len(terms)
        for kind, cells in (("sex", self.people.sexes[known]), ("task", self.tasks[known])):
            for name in np.unique(cells[cells != ""]).tolist():
                if SMALLEST_GROUP <= np.sum(cells == name) <= len(cells) - SMALLEST_GROUP:
                    terms[kind, name] = cells == name
                    priors.append(0.01)
        ages = self.people.ages
        if "age" in self.held_fixed:
            terms["age", ""] = np.nan_to_num(ages[known] - np.nanmean(ages))
            priors.append(AGE_PRIOR * float(np.nanvar(ages)))
        design = np.column_stack(list(terms.values())).astype(float)
        inverse = np.linalg.inv(design.T @ design + np.diag(priors))
        values = self.positions[known, column]
        weights = inverse @ design.T @ values
        effects: dict[str, dict[str, float]] = {"group": {}, "sex": {}, "task": {}, "age": {}}
        for (kind, name), weight in zip(terms, weights.tolist(), strict=True):
            effects[kind][name] = round(weight, 5)
        freedom = max(1, len(values) - len(weights))
        variance = np.square(values - design @ weights).sum() / freedom
        spread = inverse[0, 0] + inverse[1, 1] - 2 * inverse[0, 1] if len(effects["group"]) > 1 else math.nan
        return effects, float(special.stdtrit(freedom, 0.975) * math.sqrt(variance * spread))


def _tamed(measured: Array, groups: Array, tasks: Array) -> Array:
    """With each outlier drawn in towards its like, so that one failed measurement decides nothing."""
    tamed = measured.copy()
    for group, task in set(zip(groups.tolist(), tasks.tolist(), strict=True)):
        own = (groups == group) & (tasks == task)
        for column in np.flatnonzero(np.isfinite(measured[own]).any(axis=0)):
            low, middle, high = np.nanquantile(measured[own, column], [0.1, 0.5, 0.9])
            reach = OUTLYING_SDS * max((high - low) / 2.56, STEPS[column] / 2)
            tamed[own, column] = measured[own, column].clip(middle - reach, middle + reach)
    return tamed


def _sides(splits: Splits) -> tuple[Array, Array, Contrast, tuple[str, str]]:
    """Each recording's group and side, the contrast, and the names of its sides."""
    outcome = splits.outcome
    truth = splits.truth
    if outcome.is_number:
        low, high = np.quantile(truth, [1 / 3, 2 / 3])
        sides = ((truth >= high) & (truth > low)).astype(int) - (truth <= low)
        return np.array(["lower", "", "higher"])[sides + 1], sides, Contrast(), ("higher", "lower")
    contrast = _class_contrast(outcome, np.bincount(truth, minlength=len(outcome.classes)))
    sides = np.isin(truth, contrast.high).astype(int) - np.isin(truth, contrast.low)
    high_name, low_name = (", ".join(outcome.classes[at] for at in side) for side in (contrast.high, contrast.low))
    return np.array(outcome.classes)[truth], sides, contrast, (high_name, low_name)


def _class_contrast(outcome: Outcome, sizes: Array) -> Contrast:
    """All others against the controls; the two ends of a scale; or else the two commonest classes."""
    every = range(len(outcome.classes))
    if outcome.controls is not None:
        controls = outcome.index(outcome.controls)
        return Contrast(tuple(at for at in every if at != controls), (controls,))
    if outcome.kind == "ordered":
        return Contrast((every[-1],), (0,))
    low, high = sorted(np.argsort(-sizes, kind="stable")[:2].tolist())
    if outcome.positive is not None and outcome.index(outcome.positive) == low:
        return Contrast((low,), (high,))
    return Contrast((high,), (low,))
