"""Kinds of naming answer, in a synthetic voice, against what the scoring rules make of them. It needs Piper.

Piper's voice comes from the hub. The answers and their expected scores are model-labelled.
"""

import re

import numpy as np
import soundfile
from common import header, row, scratch, write_manifest
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice, SynthesisConfig

import hearwhy

VOICES = (
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
)
RIGHT = ("right", "second")
# The target, what is said, and its score. [2] is a silence of 2 s. `second` is right after another attempt.
ANSWERS = """
fork | Fork. | right
umbrella | An umbrella. | right
camel | The camel. | right
spoon | It's a spoon. | right
pencil | That's a pencil. | right
hammer | I think it's a hammer. | right
ladder | Um. [1] Ladder. | right
candle | Oh, that is a candle. | right
table | Is it a table? | right
piano | A piano, I think. | right
balloon | A big red balloon. | right
apple | Apples. | right
sofa;couch | Couch. | right
window | Window. [1] Window. | right
scissors | A pair of scissors. | right
pumpkin | [20] Pumpkin. | right
tiger | Let me see. [2] Tiger. | right
fire engine | A fire engine. | right
knife | A knife for cutting. | right
horse | Camel. [1] No. [1] Horse. | second
spoon | Fork, I mean spoon. | second
garage | House. [1.5] Garage. | second
comb | You use it on your hair. [1.5] A comb. | right
pillow | I don't know. [2] Oh, a pillow. | right
lion | Not a tiger. [1] A lion. | right
camel | Camel. [1] No. [1] Horse. | refused
fork | It's not a fork. | refused
chair | That isn't a chair. | refused
spoon | Fork, knife, spoon, plate. | refused
plate | Fork, knife, spoon, plate. | refused
dog | A cat or a dog. | refused
rabbit | Rabbit. [1] No, that's wrong. | refused
lemon | Lemon. [1.5] Orange. | refused
pumpkin | [36] Pumpkin. | refused
comb | You comb your hair with it. I don't know the name. | description
broom | You use it to sweep the floor. | description
cow | It has horns and gives milk. | description
anchor | I don't know. | no-response
whistle | I can't remember. | no-response
pyramid | Um. [2] No idea. | no-response
cactus | [3] | no-response
lion | Tiger. | semantic
table | Chair. | semantic
apple | A banana. | semantic
cat | Rat. | mixed
pillow | Pilot. | formal
candle | Sandal. | formal
camel | Window. | unrelated
hammer | Cheese. | unrelated
volcano | Bolcano. | not right
umbrella | Umbrolla. | not right
elephant | Efelant. | not right
"""


def spoken(voice, text):
    rate = voice.config.sample_rate
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    parts = [np.zeros(rate // 2)]
    for at, part in enumerate(re.split(r"\[(.*?)\]", text)):
        if at % 2:
            parts.append(np.zeros(round(float(part) * rate)))
        elif part.strip():
            for sentence in voice.synthesize(part, steady):
                parts += [sentence.audio_float_array, np.zeros(rate // 4)]
    samples = np.concatenate(parts)
    return 0.3 * samples + 3e-4 * np.random.default_rng(0).standard_normal(len(samples)), rate


def is_as_ruled(naming, wanted):
    """`listen` is as ruled only for a slip of one sound, which a recogniser may not hear."""
    if wanted in RIGHT:
        return naming.verdict == "right" and naming.first_try == (wanted == "right")
    if wanted == "not right":
        return naming.verdict != "right"
    return naming.verdict == "wrong" and wanted in ("refused", naming.error_type)


def scored(name):
    hf_hub_download("rhasspy/piper-voices", f"{name}.onnx.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", f"{name}.onnx"))
    folder = scratch()
    answers = [line.split(" | ") for line in ANSWERS.strip().splitlines()]
    for at, (_, text, _) in enumerate(answers):
        soundfile.write(folder / f"{at}.wav", *spoken(voice, text))
    rows = [{"file": f"{at}.wav", "target": each[0], "prompt_time": 0.1} for at, each in enumerate(answers)]
    return zip(answers, hearwhy.transcribe(write_manifest(rows, folder / "manifest.csv"), language="en"), strict=True)


if __name__ == "__main__":
    results = [each for name in VOICES for each in scored(name)]
    missed = [(answer, heard) for answer, heard in results if not is_as_ruled(heard.naming, answer[2])]
    contrary = [each for each in missed if each[1].naming.verdict == ("wrong" if each[0][2] in RIGHT else "right")]
    doubted = sum(heard.naming.verdict == "listen" for _, heard in missed)
    credited = sum(heard.naming.correct for answer, heard in results if answer[2] == "refused")
    header("Synthetic answers", "As ruled", "Listen", "Another type", "Another verdict", "Refused ones credited")
    row(
        len(results),
        len(results) - len(missed),
        doubted,
        len(missed) - doubted - len(contrary),
        len(contrary),
        credited,
    )
    header("Target", "Said", "By the rules", "Heard", "Scored", "Error")
    for answer, heard in missed:
        row(*answer, heard.text, heard.naming.verdict, heard.naming.error_type)
