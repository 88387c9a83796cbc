"""Breathiness and roughness: what does not repeat from one cycle to the next."""

import math

import numpy as np
from scipy import ndimage

from hearwhy.core.audio import Array, Audio, decibels
from hearwhy.traits.analysis import FINER, HERTZ, Analysis
from hearwhy.traits.resynthesis import resynthesised

BREATH_HZ = (700, 5000)
FEWEST_CYCLES = 10
COMPARED = np.linspace(-0.2, 0.8, 64)  # the part of a cycle, from its pulse
SLIPS = (-2, 0, 2)  # pulses are found in the bass, and are this far off in the treble
LIKENESS = (0.05, 0.995)
NEIGHBOURS = (-2, -1, 1, 2)
USUAL_OF_NOISE = 0.55  # the median perturbation that white noise of SD 1 gives


def breathiness(sound: Analysis) -> float:
    """Noise over harmonics in dB, from how alike the cycles are above 700 Hz, once they are lined up."""
    cycles = sound.cycles
    firsts = np.flatnonzero(cycles.is_voiced[:-1] & cycles.is_voiced[1:])
    if len(firsts) < FEWEST_CYCLES:
        return math.nan
    band = sound.oversampled(_breath_band)
    within = np.minimum(cycles.periods[firsts], cycles.periods[firsts + 1])[:, None] * COMPARED
    this, next_ = (np.rint(FINER * (cycles.marks[at, None] + within)).astype(int) for at in (firsts, firsts + 1))
    own = _unit(band.take(this, mode="clip"))
    likeness = np.max([(own * _unit(band.take(next_ + slip, mode="clip"))).sum(axis=1) for slip in SLIPS], axis=0)
    usual = np.clip(np.median(likeness), *LIKENESS)
    return float(decibels((1 - usual) / usual))


def with_breathiness(sound: Analysis, change_db: float) -> Audio:
    return _with_breath(sound, change_db) if change_db > 0 else _with_less_breath(sound, change_db)


def _with_breath(sound: Analysis, change_db: float) -> Audio:
    """Breath goes through the same mouth as the voice, but is richer in the treble."""
    noise = 10 ** (breathiness(sound) / 10)
    added = noise * (10 ** (change_db / 10) - 1) / (1 + noise)
    in_band = _breath_band(HERTZ) ** 2
    outline = ndimage.uniform_filter(sound.power, (3, 13)).clip(min=0)
    shape = outline**0.7 * _highpass(HERTZ) ** 2 * (HERTZ <= sound.audio.nyquist)
    wanted = added * (outline @ in_band) * ndimage.uniform_filter1d(sound.is_voiced.astype(float), 3).clip(min=0)
    return sound.with_noise(shape * (wanted / (shape @ in_band + 1e-20))[:, None])


def _with_less_breath(sound: Analysis, change_db: float) -> Audio:
    """The treble moves towards the mean of the cycles around it, which has a fifth of the noise."""
    samples = sound.audio.samples
    others = [resynthesised(sound, neighbour=step).samples for step in NEIGHBOURS]
    mean = (samples + sum(np.pad(each, (0, len(samples)))[: len(samples)] for each in others)) / (len(others) + 1)
    left = math.sqrt(max(0.0, 1.25 * 10 ** (change_db / 10) - 0.25))
    smoothed = Analysis(sound.audio.with_samples(mean)).spectra
    return sound.from_spectra(sound.spectra + (smoothed - sound.spectra) * ((1 - left) * _highpass(HERTZ)))


def roughness(sound: Analysis) -> float:
    """The geometric mean of jitter and shimmer in percent, each against the cycle's two neighbours."""
    is_inner = sound.cycles.is_inner
    if is_inner.sum() < FEWEST_CYCLES:
        return math.nan
    jitter, shimmer = (_usual(each[is_inner]) for each in _perturbations(sound))
    return 100 * math.sqrt(jitter * shimmer)


def with_roughness(sound: Analysis, factor: float) -> Audio:
    is_inner = sound.cycles.is_inner
    changes = []
    for seed, own in enumerate(_perturbations(sound)):
        if factor < 1:
            changes.append((factor - 1) * (own * is_inner).clip(-0.3, 0.3))
        else:
            spread = _usual(own[is_inner]) * math.sqrt(factor**2 - 1) / USUAL_OF_NOISE
            changes.append((spread * np.random.default_rng(seed).standard_normal(len(own))).clip(-0.3, 0.3) * is_inner)
    return resynthesised(sound, period=np.exp(changes[0]), gain=np.exp(changes[1]))


def _perturbations(sound: Analysis) -> tuple[Array, Array]:
    """How far the logarithms of each cycle's period and amplitude lie from the mean of three."""
    cycles = sound.cycles
    energy = np.append(0, np.square(sound.audio.samples, dtype=float).cumsum())
    starts = cycles.marks - 0.2 * np.append(cycles.periods[0], cycles.periods)  # so that a cycle holds its own pulse
    amplitudes = np.sqrt(np.diff(np.interp(starts, np.arange(len(energy)), energy)).clip(min=1e-20))
    period, amplitude = (
        np.log(each) - ndimage.uniform_filter1d(np.log(each), 3) for each in (cycles.periods, amplitudes)
    )
    return period, amplitude


def _usual(perturbations: Array) -> float:
    return max(1e-4, float(np.median(np.abs(perturbations))))


def _highpass(hertz: Array) -> Array:
    return np.asarray(1 - 1 / (1 + (hertz / BREATH_HZ[0]) ** 6))


def _breath_band(hertz: Array) -> Array:
    return np.asarray(_highpass(hertz) / (1 + (hertz / BREATH_HZ[1]) ** 12))


def _unit(rows: Array) -> Array:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12))
