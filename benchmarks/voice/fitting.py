"""What making the built-in ratings and ranges shares with checking them: pvqd's people, the blends and the limits."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from common import DATA, manifest
from scipy import optimize, special

import hearwhy
from hearwhy.assessment.voice_ratings import Blend
from hearwhy.core.cape_v import SENTENCES
from hearwhy.core.words import plain
from hearwhy.measures.catalogue import MEASURES
from hearwhy.measures.norms import Norm
from hearwhy.model.built_in import RATINGS
from hearwhy.model.card import COVERAGE, Limits

PVQD = "Perceptual Voice Qualities Database (Walden 2022, CC BY 4.0)"
TASK_SETS = ("vowel", "speech", "vowel+speech")
AGES = (16, 100)
LEFT_OUT = 0.01
RANGED = {
    "vowel": ("f0_mean_hz", "cpps_db", "hnr_db", "jitter_local_pct"),  # shimmer differs too much between sites
    "speech": ("f0_mean_hz", "cpps_db", "avqi"),  # the count of syllables runs high in a broken voice
}
RATIOS = ("f0_mean_hz", "jitter_local_pct")


@dataclass
class Person:
    """`values` are by task, then by measure."""

    speaker: str
    sex: str
    age: float
    site: str
    ratings: dict
    is_reference: bool
    values: dict = field(default_factory=dict)


def person_of(row):
    """A reference voice sounded normal to the clinicians, or nearly so in somebody who had no complaint."""
    ratings = {name: float(row[name]) for name in RATINGS}
    is_reference = ratings["severity"] < (30 if row["complaint"] == "no" else 15)
    return Person(row["speaker"], row["sex"], float(row["age"] or "nan"), row["site"], ratings, is_reference)


def pvqd_people():
    """Those who have both tasks."""
    rows = manifest("pvqd")
    speakers = [each["speaker"] for each in rows]
    return list({each["speaker"]: person_of(each) for each in rows if speakers.count(each["speaker"]) == 2}.values())


def with_measures(people):
    by_speaker = {each.speaker: each for each in people}
    for each in hearwhy.measure(DATA / "pvqd" / "manifest.csv"):
        if each.speaker in by_speaker:
            by_speaker[each.speaker].values[each.task] = each.values
    return people


@cache
def svd_pitches():
    """The sex, age and pitch of svd's healthy speakers, who tell how the pitch of speech changes with age."""
    ill = {each["speaker"] for each in manifest("svd") if each["label"] != "healthy"}
    rows = list({each["speaker"]: each for each in manifest("svd") if each["speaker"] not in ill}.values())
    measured = hearwhy.measure([each["file"] for each in rows], task="speech")
    return [
        (row["sex"], float(row["age"]), each.values["f0_mean_hz"]) for row, each in zip(rows, measured, strict=True)
    ]


def fit_limits(estimates, truth, **others):
    """A margin that grows with the estimate, and holds nine errors in ten."""
    errors = np.abs(estimates - truth)

    def pinball(line):
        over = errors - line[0] - line[1] * estimates
        return np.mean(np.maximum(COVERAGE * over, (COVERAGE - 1) * over))

    margin, per_unit = optimize.minimize(pinball, [10, 0.2], method="Nelder-Mead").x.round(3).tolist()
    return Limits(margin=margin, margin_per_unit=per_unit, scale=(0, 100), **{"unfamiliar_above": 0} | others)


def fit_blend(by_task, truth):
    """From each task's estimates, which were made out of fold."""
    design = np.column_stack([np.ones(len(truth)), *by_task.values()])
    # By absolute errors, since a few voices are rated far from what they sound like in these tasks.
    fit = optimize.least_squares(
        lambda line: design @ line - truth, np.zeros(design.shape[1]), loss="soft_l1", f_scale=3
    )
    offset, *weights = solved = fit.x.round(3)
    limits = fit_limits((design @ solved).clip(0, 100), truth)
    return Blend(offset=offset, weights=dict(zip(by_task, weights, strict=True)), limits=limits)


def fit_line(measure, points, elsewhere=()):
    """From (sex, age, value): for each sex the limits at the two ends of life, and the SD. They hold for a new person.

    Points from `elsewhere` have a level of their own, and count for the slopes alone.
    """
    sexes, ages, values = map(np.array, zip(*points, *elsewhere, strict=True))
    values = np.log(values) if measure in RATIOS else values
    is_own = np.arange(len(values)) < len(points)
    is_male = sexes == "m"
    slopes = [ages * ~is_male, ages * is_male] if measure == "f0_mean_hz" else [ages, ages * 0]
    design = np.column_stack([is_own & ~is_male, is_own & is_male, ~is_own & ~is_male, ~is_own & is_male, *slopes])
    solved = np.linalg.lstsq(design, values)[0]
    # No voice gets better with age. Where it seems to, the old were picked more strictly.
    better = MEASURES[measure].better if measure in MEASURES else "lower"
    if better and (solved[4] > 0) == (better == "higher"):
        design[:, 4] = 0
        solved = np.linalg.lstsq(design, values)[0]
    freedom = len(points) - 3
    sd = np.sqrt(np.sum((values - design @ solved)[is_own] ** 2) / freedom)
    reach = special.stdtrit(freedom, 1 - LEFT_OUT) * sd * np.sqrt(1 + 3 / len(points))
    lines = {}
    for at, sex in enumerate("fm"):
        middle = solved[at] + solved[4 + at * (measure == "f0_mean_hz")] * np.array(AGES)
        low, high, spread = middle - reach, middle + reach, sd
        if measure in RATIOS:
            low, high = np.exp(low), np.exp(high)
            spread = sd * np.exp(middle.mean() + (reach if better else 0))
        lines[sex] = (None if better == "lower" else low, None if better == "higher" else high, spread)
    return lines


def norms_of(task, points_by_measure, elsewhere=None, **conditions):
    """One for each sex."""
    norms = []
    lines = {name: fit_line(name, own, (elsewhere or {}).get(name, ())) for name, own in points_by_measure.items()}
    for sex in "fm":
        tables = {name: {} for name in ("low", "oldest_low", "high", "oldest_high", "sd")}
        for name, line in lines.items():
            low, high, sd = line[sex]
            tables["sd"][name] = float(f"{sd:.3g}")
            for side, ends in (("low", low), ("high", high)):
                if ends is not None:
                    tables[side][name], tables[f"oldest_{side}"][name] = (float(f"{each:.4g}") for each in ends)
        speakers = max(sum(point[0] == sex for point in own) for own in points_by_measure.values())
        source = f"{PVQD}, normal voices"
        if elsewhere:
            source += "; the pitch's change with age also from the Saarbrücken Voice Database"
        about = {"source": source, "kind": "limit", "speakers": speakers, "sex": sex, "ages": AGES}
        norms.append(Norm(task=task, **about, **conditions, **tables))
    return norms


def references(people):
    return [each for each in people if each.is_reference and each.sex in ("f", "m") and np.isfinite(each.age)]


def fit_ranges(people):
    def points(task):
        known = references(people)
        return {
            name: [(each.sex, each.age, each.values[task][name]) for each in known if name in each.values[task]]
            for name in RANGED[task]
        }

    sentences = {"text": plain(SENTENCES), "language": "en", "band": "full"}
    return [
        *norms_of("vowel", points("vowel"), band="full"),
        *norms_of("speech", points("speech"), {"f0_mean_hz": svd_pitches()}, **sentences),
    ]


def fit_severity_norms(people, tasks, estimates):
    """`estimates` are by speaker."""
    points = [(each.sex, each.age, estimates[each.speaker]) for each in references(people)]
    return norms_of(tasks, {"severity": points})
