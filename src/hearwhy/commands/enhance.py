"""`enhance`: a recording with less noise."""

from contextlib import suppress
from pathlib import Path

import soundfile

from hearwhy.audio.decode import decode
from hearwhy.audio.encode import MADE_BY, wav_bytes
from hearwhy.audio.enhance import enhanced
from hearwhy.core.arguments import PathLike, takes_paths
from hearwhy.core.audio import Audio
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.data.files_read import files_read
from hearwhy.data.inputs import Input, read_inputs
from hearwhy.parallel.workers import in_threads
from hearwhy.results.output import optional_file


@takes_paths("audio", "out")
def enhance(
    audio: Input,
    out: PathLike | None = None,
    *,
    rate: int | None = None,
    channel: int | None = None,
    overwrite: bool = False,
) -> Audio:
    """Take clicks and steady noise out of a recording, for listening.

    Take clinical measures from the original: this changes jitter, shimmer and noise.

    Args:
        audio: An audio file, or an array at `rate`.
        out: A WAV file for the result. Without it, none is written.
        rate: The sample rate of arrays, in hertz.
        channel: The channel to use, counted from 1.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        The cleaned audio, at the same rate and length.

    Example:
        >>> hearwhy.enhance("noisy.wav", "clean.wav").samples
    """
    recording, *others = read_inputs(audio, rate=rate, channel=channel)
    if others:
        raise InputError("enhance takes one recording. Name a single audio file.")
    target = None if out is None else Path(out)
    if target and target.suffix.lower() != ".wav":
        raise InputError(f"enhance writes WAV. Give --out a name such as {target.stem or 'clean'}.wav.")
    read = files_read([audio], [recording])
    with optional_file(target, "enhance", overwrite=overwrite, inputs=read, looks_own=_looks_own) as path:
        try:
            cleaned = enhanced(decode(recording).audio, in_threads)
        except UnusableAudio as error:
            raise InputError(f"{recording.file} cannot be used: {error}.") from None
        if path:
            path.write_bytes(wav_bytes(cleaned))
    return cleaned


def _looks_own(path: Path) -> bool:
    with suppress(soundfile.SoundFileError, OSError), soundfile.SoundFile(path) as file:
        return bool(file.software.startswith(MADE_BY))
    return False
