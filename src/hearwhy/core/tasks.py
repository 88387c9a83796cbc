"""What a person can be asked to do, and the ways in which people write it."""

from collections.abc import Sequence

from hearwhy.core.arguments import names_in
from hearwhy.core.errors import unknown
from hearwhy.core.text import spelling_key

DDK_TRIALS = ("pa", "ta", "ka", "pataka")
VOICE_LIMITS = ("glide", "soft", "loud")  # how far a voice can go, which says little of its usual quality
# Each task, and the family whose measures it gets.
TASKS = {
    "vowel": "vowel",
    **dict.fromkeys(VOICE_LIMITS, "vowel"),
    "speech": "speech",
    "discourse": "speech",
    "naming": "speech",
    "cry": "cry",
    **dict.fromkeys((*DDK_TRIALS, "ddk"), "ddk"),
}
OTHER_NAMES = {
    name: task
    for task, names in {
        "vowel": "a aa aaa ah vowels vowela sustainedvowel sustaineda phonation sustainedphonation mpt",
        "speech": "phrase phrases sentence sentences read reading readtext text passage monologue monolog "
        "conversation interview spontaneous spontaneousspeech connectedspeech",
        "glide": "pitchglide siren glissando pitchrange",
        "soft": "softest softvowel softestvoice",
        "loud": "loudest loudvowel loudestvoice",
        "discourse": "picture picturedescription cookietheft story storytelling narrative retell storyretell",
        "pa": "p",
        "ta": "t",
        "ka": "k",
        "pataka": "ptk smr",
    }.items()
    for name in names.split()
}


def known_task(name: str) -> str | None:
    """`Pa-ta-ka`, `/pa/` and `Sustained vowel` are tasks too."""
    letters = "".join(filter(str.isalpha, spelling_key(name)))
    return letters if letters in TASKS else OTHER_NAMES.get(letters)


def find_task(name: str) -> str:
    if task := known_task(name):
        return task
    raise unknown("task", name, TASKS)


def find_trials(names: str | Sequence[str]) -> tuple[str, ...]:
    given = names_in(names)
    for name in given:
        if known_task(name) not in DDK_TRIALS:
            raise unknown("DDK trial", name, DDK_TRIALS)
    return tuple(map(find_task, given))
