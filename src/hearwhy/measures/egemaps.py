"""The 88 eGeMAPS functionals (Eyben et al. 2016), from openSMILE. Its licence keeps it from being a dependency."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from hearwhy.core.audio import Array, Audio
from hearwhy.core.errors import InputError

LEVEL = 0.05  # the RMS that each recording is brought to, so that a microphone's gain is no feature
PEAK = 0.99  # openSMILE takes 16-bit samples, and louder ones would wrap around
EXTRACTING_S = 0.03  # for each second of sound


@cache
def _smile() -> Any:
    try:
        import opensmile
    except ImportError:
        raise InputError(
            "eGeMAPS needs openSMILE, which is not free for commercial use and so does not come with hearwhy. If its "
            "licence suits you, run `pip install opensmile`. Or give features of your own with --features."
        ) from None
    return opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)


def egemaps_names() -> tuple[str, ...]:
    return tuple(_smile().feature_names)


def egemaps(speech: Audio) -> Array:
    """NaN where the sound is too short."""
    samples = speech.samples
    gain = min(LEVEL / np.sqrt(np.mean(np.square(samples))), PEAK / np.abs(samples).max())
    # In the main thread, openSMILE's callback would swallow a Ctrl-C and give NaN, which would then be cached.
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(1) as thread:
        found = thread.submit(_smile(), (samples * gain).astype(np.float32), speech.rate).result()
    return np.asarray(found, dtype=np.float32).ravel()
