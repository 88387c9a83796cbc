"""A model that ignores the room, the microphone, steady noise and the codec, and still hears the voice."""

import numpy as np
import pytest
from support import RATE, phrase

from hearwhy.audio.conditions import recorded_elsewhere
from hearwhy.audio.rooms import image_room, statistical_room
from hearwhy.recipe.schema import AugmentationSection
from hearwhy.training.nuisance import STRENGTH, Nuisance, plan_pairs


def decay_s(response):
    left = 10 * np.log10(np.cumsum(response[:0:-1] ** 2)[::-1] / np.sum(response[1:] ** 2) + 1e-20)
    return 3 * (np.argmax(left < -25) - np.argmax(left < -5)) / RATE


@pytest.mark.parametrize("seconds", [0.3, 0.7])
def test_rooms_have_about_the_echo_that_they_were_given(seconds):
    random = np.random.default_rng(0)
    statistical = statistical_room(RATE, random, rt60_s=seconds, direct_db=6)
    assert decay_s(statistical) == pytest.approx(seconds, rel=0.35)
    assert 10 * np.log10(np.sum(statistical[1:] ** 2)) == pytest.approx(-6, abs=0.5)
    assert decay_s(image_room(RATE, random, rt60_s=seconds, distance_m=1)) == pytest.approx(1.15 * seconds, rel=0.35)


def test_another_place_is_seeded_and_always_differs():
    made = [recorded_elsewhere(phrase(), np.random.default_rng(seed % 20)) for seed in range(21)]
    keys = [each.content_key for each in made]
    assert keys[0] == keys[20] and len({*keys, phrase().content_key}) == 21
    assert all(np.isfinite(each.samples).all() for each in made)


def test_damping_is_ridge_regression_with_the_pairs_penalty():
    random = np.random.default_rng(0)
    features, changes, targets = random.normal(size=(60, 20)), 0.1 * random.normal(size=(8, 20)), random.normal(size=60)
    penalty = np.eye(20) + STRENGTH * changes.T @ changes / len(changes)
    wanted = np.linalg.solve(features.T @ features + penalty, features.T @ targets)
    nuisance = Nuisance.of(changes.astype(np.float32))
    damped = nuisance.damped(features)
    weights = np.linalg.solve(damped.T @ damped + np.eye(20), damped.T @ targets)
    assert nuisance.damped(weights) == pytest.approx(wanted, abs=1e-5)


def test_a_pair_is_of_one_sound_whatever_the_corpuss_order(monkeypatch):
    monkeypatch.setattr("hearwhy.training.nuisance.MOST_PER_RECORDING", 3)
    pairs, examples = plan_pairs(["b", "a"], [9.0, 2.0], 500, first_row=2)
    assert [each.source for each in pairs] == [1, 0] * 3 and pairs[0].plain == 1
    opening = examples[pairs[1].plain - 2]
    assert opening.source == 0 and opening.opening_s and not opening.augmentations
    assert all(examples[each.changed - 2].source == each.source for each in pairs)
    assert {each.key for each in plan_pairs(["a", "b"], [2.0, 9.0], 500, 2)[1]} == {each.key for each in examples}


def test_recordings_are_used_again_only_up_to_the_number_that_is_asked_for():
    sparing = AugmentationSection(reuse_up_to=120)
    assert [sparing.pairs_for(recordings) for recordings in (30, 200, 900)] == [120, 200, 500]
    assert AugmentationSection().pairs_for(200) == 500
