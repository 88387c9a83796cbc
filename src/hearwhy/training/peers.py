"""Learning, from held-out scores, how they drift with age and sex within each class."""

import math

import numpy as np
from scipy.special import softmax

from hearwhy.core.audio import Array
from hearwhy.core.outcome import Outcome
from hearwhy.model.peers import SEXES, Peers, People, Represented, Trend
from hearwhy.training.calibration import calibrate, plausible_from
from hearwhy.training.weights import training_weights

KNOWN_SHARE = 0.7  # of the recordings; with fewer ages or sexes given, the study has none
FEWEST_SPEAKERS = 3  # who stand for an age or a sex in a class
AGE_REACH = 0.15  # of the study's span of ages, beyond those speakers
LACKED_SHARE = 0.1
KNOTS = 4
# In speakers who show no trend. A small study thereby gets a straight and cautious one.
SLOPE_PRIOR, BEND_PRIOR = 3.0, 10.0


def fit_peers(
    outcome: Outcome, logits: Array, truth: Array, groups: Array, people: People, classes: tuple[Represented, ...]
) -> Peers | None:
    """`logits` are held out. None if the study has neither ages nor sexes."""
    has_ages = any(each.ages for each in classes)
    has_sexes = any(each.sexes for each in classes)
    is_known = ~(np.isnan(people.ages) & has_ages) & ~((people.sexes == "") & has_sexes)
    if not (has_ages or has_sexes) or len(np.unique(truth[is_known])) < len(outcome.classes):
        return None
    logits = logits[is_known]
    truth = truth[is_known]
    people = people[is_known]
    trend = _fit_trend(logits, truth, groups[is_known], people, classes)
    level = trend.removed(logits, people)
    matrix, bias = calibrate(level, truth, training_weights(outcome, truth), ordered=False)
    return Peers(
        trend=trend,
        matrix=matrix.tolist(),
        bias=bias.tolist(),
        plausible_from=plausible_from(softmax(level @ matrix + bias, axis=1), truth),
        classes=classes,
    )


def represented(outcome: Outcome, truth: Array, groups: Array, people: People) -> tuple[Represented, ...]:
    """A label is never its own covariate."""
    has_age = ~np.isnan(people.ages)
    has_ages = has_age.mean() >= KNOWN_SHARE and not outcome.column.startswith("age")
    has_sexes = np.mean(people.sexes != "") >= KNOWN_SHARE and outcome.column != "sex"
    common_sexes = _sexes(groups, people.sexes) if has_sexes else ()
    classes = []
    for index in range(len(outcome.classes)):
        own = truth == index
        ages = None
        is_lacked = np.zeros(len(truth), dtype=bool)
        if has_ages and (own & has_age).any():
            ages = _age_range(people.ages[own & has_age], groups[own & has_age], np.ptp(people.ages[has_age]))
            is_lacked |= (people.ages < ages[0]) | (people.ages > ages[1])
        sexes = tuple(sex for sex in common_sexes if sex in people.sexes[own])
        if sexes:
            is_lacked |= ~np.isin(people.sexes, ["", *sexes])
        classes.append(Represented(ages=ages, sexes=sexes, everyone=bool(is_lacked.mean() <= LACKED_SHARE)))
    return tuple(classes)


def _sexes(groups: Array, sexes: Array) -> tuple[str, ...]:
    return tuple(sex for sex in SEXES if len(np.unique(groups[sexes == sex])) >= FEWEST_SPEAKERS)


def _age_range(ages: Array, groups: Array, span: float) -> tuple[float, float]:
    """One outlier does not stretch it, and it is rounded outwards, so that it gives nobody's age away."""
    by_speaker = np.sort(ages[np.unique(groups, return_index=True)[1]])
    inner = min(FEWEST_SPEAKERS, math.ceil(len(by_speaker) / 2)) - 1  # or the ends of a small class would cross
    youngest = max(ages.min(), by_speaker[inner] - AGE_REACH * span)
    oldest = min(ages.max(), by_speaker[-1 - inner] + AGE_REACH * span)
    low = math.floor(youngest / _step(youngest)) * _step(youngest)
    high = math.ceil(oldest / _step(oldest)) * _step(oldest)
    return float(low), float(high)


def _step(age: float) -> float:
    if age >= 20:
        return 5
    return 2 if age >= 2 else 0.25


def _fit_trend(logits: Array, truth: Array, groups: Array, people: People, classes: tuple[Represented, ...]) -> Trend:
    """One trend for all classes, by least squares within them, with each speaker counting once."""
    ranges = [each.ages for each in classes if each.ages]
    low = max((each[0] for each in ranges), default=0)
    high = min((each[1] for each in ranges), default=0)
    if high <= low:  # no age is common to the classes
        low = min((each[0] for each in ranges), default=0)
        high = max((each[1] for each in ranges), default=0)
    knots = np.linspace(low, high, KNOTS) if high > low else np.zeros(0)
    sexes = SEXES if {sex for each in classes for sex in each.sexes} == set(SEXES) else ()

    # The first term is the slope over the whole range, and each further one bends the line at a knot.
    def age_terms(ages: Array) -> Array:
        return np.asarray((ages[:, None].clip(low, high) - knots[:-1]).clip(min=0) / (high - low or 1) * 3)

    terms = np.column_stack([age_terms(people.ages), *(people.sexes == sex for sex in sexes)])
    priors = np.full(terms.shape[1], SLOPE_PRIOR / 2)
    priors[1 : len(knots[:-1])] = BEND_PRIOR
    weights = 1 / np.bincount(groups)[groups][:, None]
    within = _within_classes(terms, truth, weights)
    centred = logits - logits.mean(axis=1, keepdims=True)
    effects = np.linalg.solve(within.T @ (weights * within) + np.diag(priors), within.T @ (weights * centred))
    of_age, of_sex = np.split(effects, [len(knots[:-1])])
    return Trend(
        ages=tuple(knots.round(2).tolist()),
        by_age=(age_terms(knots) @ of_age).tolist(),
        by_sex=dict(zip(sexes, of_sex.tolist(), strict=True)),
    )


def _within_classes(terms: Array, truth: Array, weights: Array) -> Array:
    members = np.eye(truth.max() + 1)[truth] * weights
    means = members.T @ terms / members.sum(axis=0)[:, None]
    return np.asarray(terms - means[truth])
