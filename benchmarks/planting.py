"""Changes to plant in real recordings. They are made by sox, FFmpeg and Praat, or here, never by the traits."""

import subprocess

import numpy as np
import parselmouth
from parselmouth.praat import call
from scipy import ndimage, signal

from hearwhy.audio.rooms import image_room, in_room

RATE = 16_000
RAW = ["-t", "f32", "-r", str(RATE), "-c", "1", "-"]


def piped(command, samples):
    done = subprocess.run(command, input=samples.astype(np.float32).tobytes(), capture_output=True, check=True)
    return np.frombuffer(done.stdout, np.float32)


def sox(samples, effects):
    return piped(["sox", *RAW, *RAW, *effects.split()], 0.2 * samples / np.abs(samples).max())


def ffmpeg(samples, filters):
    raw = ["-f", "f32le", "-ar", str(RATE), "-ac", "1"]
    return np.nan_to_num(piped(["ffmpeg", *raw, "-i", "-", "-af", filters, *raw, "-"], samples))


def praat(samples, *, formants=1.0, pitch=1.0, melody=1.0):
    sound = parselmouth.Sound(samples.astype(float), RATE)
    median = call(sound.to_pitch(), "Get quantile", 0, 0, 0.5, "Hertz")
    wanted = 0 if np.isnan(median) else median * pitch
    return call(sound, "Change gender", 75, 600, formants, wanted, melody, 1).values[0]


def envelope(samples, seconds):
    return np.sqrt(ndimage.uniform_filter1d(samples.astype(float) ** 2, round(seconds * RATE)).clip(min=0))


def breathy(samples, below_db, random):
    """Noise from 500 Hz up, falling gently, which follows the voice's level."""
    noise = signal.sosfilt(
        signal.butter(1, (500, 2500), "bandpass", fs=RATE, output="sos"), random.normal(size=len(samples))
    )
    return samples + noise / noise.std() * envelope(samples, 0.02) * 10 ** (-below_db / 20)


def rough(samples, size, random):
    """The clock and the gain wander at about the rate of the pitch."""
    times = np.arange(len(samples))
    knots = times[::80]
    fine = signal.resample_poly(samples, 8, 1)
    slip = np.interp(times, knots, random.normal(0, 50 * size, len(knots)))
    gain = np.interp(times, knots, random.normal(1, 4 * size, len(knots)))
    return np.interp(times + slip, np.arange(len(fine)) / 8, fine) * gain


def with_pauses(samples, seconds, random):
    """One in each second, at its quietest moment."""
    level = envelope(samples, 0.03)
    starts = range(round(0.35 * RATE), len(samples) - round(0.9 * RATE), RATE)
    places = [start + level[start : start + round(0.6 * RATE)].argmin() for start in starts]
    places = np.repeat(places, round(seconds * RATE)).astype(int)
    return np.insert(samples, places, random.normal(0, np.quantile(level, 0.02), len(places)))


def hum(samples, below_db):
    seconds = np.arange(len(samples)) / RATE
    tones = sum(np.sin(2 * np.pi * 50 * number * seconds) / number for number in (1, 2, 3, 5))
    return samples + tones / tones.std() * samples.std() * 10 ** (-below_db / 20)


def tone(samples, random):
    seconds = np.arange(len(samples)) / RATE
    start = random.uniform(0.3, seconds[-1] - 0.45)
    return samples + samples.std() * np.sin(2 * np.pi * 3000 * seconds) * (np.abs(seconds - start - 0.075) < 0.075)


def rooms(rt60_s, distance_m, random, *, count):
    """Puts a sound in one of so many, since the image method is slow."""
    made = [
        image_room(RATE, random, rt60_s=random.uniform(*rt60_s), distance_m=random.uniform(*distance_m))
        for _ in range(count)
    ]
    return lambda audio: in_room(audio, made[random.integers(len(made))])


# For each trait: the change as a function of its strength, and a weaker and a stronger strength.
PLANTS = {
    "pitch": (lambda x, size, _: praat(x, pitch=2 ** (size / 12)), (3, 5)),
    "melody": (lambda x, size, _: praat(x, melody=size), (0.4, 0.05)),
    "rate": (lambda x, size, _: sox(x, f"tempo -s {size}"), (0.8, 0.65)),
    "pauses": (with_pauses, (0.25, 0.5)),
    "breathiness": (breathy, (18, 10)),
    "roughness": (rough, (0.02, 0.04)),
    "tremor": (lambda x, size, _: ffmpeg(x, f"vibrato=f=6:d={size}"), (0.5, 1.0)),
    "brightness": (lambda x, size, _: sox(x, f"treble {size} 1500"), (-10, -18)),
    "dynamics": (
        lambda x, size, _: sox(x, f"compand 0.003,0.03 -70,-70,-50,{-12 - 38 * size},-12,-12 0 -90 0.005"),
        (0.6, 0.35),
    ),
    "resonance": (lambda x, size, _: praat(x, formants=size), (0.9, 0.82)),
}
