"""Impulse responses of rooms, made in two unlike ways, so that one can test what was learned on the other."""

import numpy as np
from scipy import fft

from hearwhy.core.audio import Array, Audio, amplitude

Random = np.random.Generator
SOUND_M_PER_S = 343.0
OCTAVES_HZ = (125, 250, 500, 1000, 2000, 4000, 8000)
MOST_REFLECTIONS = 12
RUMBLE_HZ = 60


def statistical_room(rate: int, random: Random, *, rt60_s: float, direct_db: float) -> Array:
    """A direct path, some early reflections, and a diffuse tail that dies sooner in the treble.

    The reflections and the tail together are `direct_db` weaker than the direct path.
    """
    seconds = np.arange(round(rt60_s * rate)) / rate
    size = fft.next_fast_len(len(seconds), real=True)
    octaves = np.log2(np.maximum(fft.rfftfreq(size, 1 / rate), 1) / OCTAVES_HZ[0]).clip(0, len(OCTAVES_HZ) - 1)
    noise = fft.rfft(random.standard_normal(size, np.float32))
    steps = np.arange(len(OCTAVES_HZ)) - OCTAVES_HZ.index(1000)
    decays_s = rt60_s * np.exp(-random.uniform(0, 0.2) * steps + random.normal(0, 0.1, len(steps)))
    tail = np.zeros(len(seconds))
    for band, decay_s in enumerate(decays_s):
        share = (1 - np.abs(octaves - band, dtype=np.float32)).clip(min=0)
        within = fft.irfft(noise * share, size)[: len(seconds)]
        tail += within * amplitude(-60 * seconds / decay_s)
    tail *= (seconds / random.uniform(0.005, 0.04)).clip(max=1)  # the diffuse field builds up
    delays_s = random.uniform(0.0005, 0.03, random.integers(2, MOST_REFLECTIONS))
    early = np.zeros(len(seconds))
    early[(delays_s * rate).astype(int)] = random.normal(0.5, 1, len(delays_s)) * np.exp(-delays_s / 0.02)
    early_share = random.uniform(0.1, 0.5)
    response = early * np.sqrt(early_share) / np.linalg.norm(early)
    response += tail * np.sqrt(1 - early_share) / np.linalg.norm(tail)
    response *= 10 ** (-direct_db / 20)
    response[0] = 1
    return response


def image_room(rate: int, random: Random, *, rt60_s: float, distance_m: float) -> Array:
    """A box of a clinic room's size, by the image method (Allen and Berkley 1979), with Eyring's absorption."""
    sides = random.uniform((3.5, 3.0, 2.5), (6.5, 5.0, 3.2))
    mouth = np.array([0.7, sides[1] / 2, 1.2]) + random.uniform(-0.2, 0.2, 3)
    angle = random.uniform(-0.3, 0.3)
    microphone = mouth + distance_m * np.array([np.cos(angle), np.sin(angle), random.uniform(-0.1, 0.1)])
    surface = 2 * (sides * np.roll(sides, 1)).sum()
    reflected = np.exp(-0.0805 * sides.prod() / (surface * rt60_s))  # of the pressure, at each wall
    reach_m = SOUND_M_PER_S * rt60_s
    squares = np.zeros(1)
    bounces = np.zeros(1)
    for side, source, receiver in zip(sides, mouth, microphone, strict=True):
        images = np.arange(-int(reach_m / side) - 1, int(reach_m / side) + 2)
        places = images * side + np.where(images % 2, side - source, source)
        squares = np.add.outer(squares, np.square(places - receiver)).ravel()
        bounces = np.add.outer(bounces, np.abs(images)).ravel()
        is_heard = squares < reach_m**2
        squares = squares[is_heard]
        bounces = bounces[is_heard]
    metres = np.sqrt(squares)
    delays = np.round((metres - metres.min()) / SOUND_M_PER_S * rate).astype(int)
    response = np.bincount(delays, reflected**bounces * metres.min() / metres)
    # All images have one sign, so they pile up a rumble that no real room has.
    size = fft.next_fast_len(2 * len(response), real=True)
    turning = 1j * fft.rfftfreq(size, 1 / rate) / RUMBLE_HZ
    return np.asarray(fft.irfft(fft.rfft(response, size) * (turning / (1 + turning)) ** 2, size)[: len(response)])


def in_room(audio: Audio, response: Array) -> Audio:
    """With its echo's tail after it, and at the level that it had."""
    length = len(audio.samples) + len(response)
    size = fft.next_fast_len(length, real=True)
    wet = fft.irfft(fft.rfft(audio.samples, size) * fft.rfft(response.astype(np.float32), size), size)[:length]
    return audio.with_samples(wet * np.linalg.norm(audio.samples) / max(float(np.linalg.norm(wet)), 1e-20))
