"""The verdict on a take, while the person is still there to do it again."""

from dataclasses import dataclass

from hearwhy.audio.channels import NoSuchChannel
from hearwhy.audio.quality.check import NO_VOICE
from hearwhy.core.errors import UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.stft import RATE
from hearwhy.data.own_sound import read_sound
from hearwhy.data.prepare import clip_of

QUIET_BELOW_DB = -50.0
ADVICE = {
    "wrong-task": "It sounds like {sounds_like}. Change its task, or record again.",
    "incomplete": "It is cut short. Record again, or copy its file again.",
    "clipping": "Clipped: it was too loud. Move the microphone back, or turn it down, and record again.",
    "quiet": "Too quiet. Move the microphone closer, or turn it up, and record again.",
    "noise": "Noisy. Quieten the room, or move the microphone closer, and record again.",
    "reverberation": "The room echoes. Move the microphone closer, and record again.",
    "too-short": "Very short. Record again if it was cut off.",
    "bandwidth": "Telephone quality, as from a Bluetooth headset. Use another microphone if you can.",
    "no-speech": "No voice was heard. Check the microphone, and record again.",
    "channels": "Its channels hold different signals. Change its channel to the one with the voice.",
}
NO_SUCH_CHANNEL = "It has no channel {channel}. Change its channel."


@dataclass(frozen=True)
class Verdict:
    """`seconds` is the take's length, if its sound could be read."""

    problems: tuple[str, ...]
    advice: str
    seconds: float | None


def check_take(recording: Recording) -> Verdict:
    """Raises UnusableAudio for a file that is no recording."""
    seconds = None
    try:
        sound = read_sound(recording, RATE)
        seconds = sound.audio.duration
        clip = clip_of(sound)
    except NoSuchChannel as error:
        return Verdict((error.code,), NO_SUCH_CHANNEL.format(channel=recording.channel), seconds)
    except UnusableAudio as error:
        if error.code not in ADVICE:
            raise
        return Verdict((error.code,), ADVICE[error.code], seconds)
    found = set(clip.quality.problems)
    if clip.quality.level_db < QUIET_BELOW_DB:
        found.add("quiet")
    problems = tuple(name for name in ADVICE if name in found)
    advice = {name: ADVICE[name].format(sounds_like=clip.quality.sounds_like) for name in problems}
    if clip.quality.sounds_like == NO_VOICE:
        advice["wrong-task"] = "No voice stands out from the noise. Check the microphone, and record again."
    return Verdict(problems, " ".join(advice.values()) or "A good take.", seconds)
