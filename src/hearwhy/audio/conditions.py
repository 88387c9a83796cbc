"""The same voice as it might have been recorded elsewhere: another room, microphone, background and codec."""

import numpy as np
from scipy import fft

from hearwhy.audio.augment import filtered, lossy_coding, mix
from hearwhy.audio.rooms import in_room, statistical_room
from hearwhy.core.audio import Array, Audio, amplitude

Random = np.random.Generator
ELSEWHERE, DISTANT = "elsewhere", "distant"
ROOM_SHARE, MICROPHONE_SHARE, NOISE_SHARE, CODEC_SHARE = 0.7, 0.6, 0.6, 0.2
RT60_S = (0.15, 1.1)
DIRECT_DB = (-9.0, 18.0)
DISTANT_RT60_S = (0.4, 1.1)
DISTANT_DIRECT_DB = (-15.0, 0.0)
SNR_DB = (15.0, 45.0)  # in more noise a take is unfit, and breath in the voice could no longer be told from it
MARGIN_S = 0.3
KNOTS_HZ = np.geomspace(50, 8000, 12)


def recorded_elsewhere(audio: Audio, random: Random) -> Audio:
    """With one change at least. Noise goes on before and after the speech, as a room's does and a voice's does not."""
    shares = np.array([ROOM_SHARE, NOISE_SHARE, MICROPHONE_SHARE, CODEC_SHARE])
    chosen = random.random(len(shares)) < shares
    if not chosen.any():
        chosen[0] = True
    for change, is_chosen in zip((other_room, other_background, other_microphone, other_codec), chosen, strict=True):
        if is_chosen:
            audio = change(audio, random)
    return audio


def across_a_room(audio: Audio, random: Random) -> Audio:
    """The microphone is so far off that the echo is louder than the voice."""
    rt60_s = random.uniform(*DISTANT_RT60_S)
    direct_db = random.uniform(*DISTANT_DIRECT_DB)
    return in_room(audio, statistical_room(audio.rate, random, rt60_s=rt60_s, direct_db=direct_db))


def other_room(audio: Audio, random: Random) -> Audio:
    rt60_s = float(np.exp(random.uniform(*np.log(RT60_S))))
    return in_room(audio, statistical_room(audio.rate, random, rt60_s=rt60_s, direct_db=random.uniform(*DIRECT_DB)))


def other_background(audio: Audio, random: Random) -> Audio:
    """Steady noise of any colour, as of a fan or a street, and at times the hum of a machine."""
    padded = audio.with_samples(np.pad(audio.samples, (0, round(MARGIN_S * audio.rate))))
    size = fft.next_fast_len(len(padded.samples), real=True)
    hertz = np.maximum(fft.rfftfreq(size, 1 / audio.rate), 1)
    octaves = np.log2(np.maximum(hertz, random.uniform(50, 300)))
    colour_db = _curve(hertz, random, spread_db=5) - random.uniform(0, 7) * octaves
    gains = amplitude(colour_db - colour_db.max()) * (hertz <= audio.nyquist)
    if random.random() < 0.4:
        lines = np.searchsorted(hertz, random.uniform(45, 125) * np.arange(1, 13))
        gains[lines] *= 10 ** (random.uniform(0, 30, len(lines)) / 20)
    noise = fft.irfft(fft.rfft(random.standard_normal(size, np.float32)) * gains, size)[: len(padded.samples)]
    return mix(padded, noise, snr_db=random.uniform(*SNR_DB))


def other_microphone(audio: Audio, random: Random) -> Audio:
    """A slope, some broad hills and hollows, and a loss of bass and of treble."""
    slope_db = random.normal(0, 1.5)
    lowest_hz = np.exp(random.uniform(np.log(30), np.log(300)))
    highest_hz = np.exp(random.uniform(np.log(3400), np.log(16_000)))
    order = random.choice([4, 8, 16])

    def gain_at(hertz: Array) -> Array:
        colour_db = _curve(hertz, random, spread_db=3) + slope_db * np.log2(hertz.clip(min=100) / 1000)
        band = (1 + (lowest_hz / hertz) ** 4) * (1 + (hertz / highest_hz) ** order)
        return np.asarray(amplitude(colour_db) / np.sqrt(band, dtype=np.float32))

    return filtered(audio, gain_at)


def other_codec(audio: Audio, random: Random) -> Audio:
    return lossy_coding(audio, kbit_per_s=int(random.choice([16, 24, 32, 48])))


def _curve(hertz: Array, random: Random, *, spread_db: float) -> Array:
    return np.asarray(np.interp(np.log(hertz), np.log(KNOTS_HZ), random.normal(0, spread_db, len(KNOTS_HZ))))
