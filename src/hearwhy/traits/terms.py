"""Each trait in a clinician's words."""

from dataclasses import dataclass

from hearwhy.measures.catalogue import figure

OPENING_S = 5.0  # of a longer recording, this much is measured and edited


@dataclass(frozen=True)
class TraitTerms:
    """`higher` and `lower` complete "The voices are ..." or "It is ..."."""

    title: str
    measure: str
    unit: str
    higher: str
    lower: str

    def shown(self, value: float) -> str:
        return f"{figure(value)}{'' if self.unit in ('%', '×') else ' '}{self.unit}"

    def compared(self, *, is_higher: bool) -> str:
        return self.higher if is_higher else self.lower


TRAIT_TERMS = {
    "pitch": TraitTerms("Pitch", "Median pitch", "Hz", "higher in pitch", "lower in pitch"),
    "melody": TraitTerms("Melody", "Spread of the pitch", "semitones", "more varied in pitch", "more monotone"),
    "rate": TraitTerms("Rate", "Pace between silences", "syllables/s", "faster", "slower"),
    "pauses": TraitTerms("Pauses", "Time in silences of 0.15 s or more", "%", "more halting", "less halting"),
    "breathiness": TraitTerms("Breathiness", "Noise over harmonics, from 700 Hz", "dB", "breathier", "less breathy"),
    "roughness": TraitTerms("Roughness", "Jitter and shimmer, as their geometric mean", "%", "rougher", "smoother"),
    "tremor": TraitTerms("Tremor", "Swings at 3 to 12 Hz", "semitones", "more wavering", "steadier"),
    "brightness": TraitTerms("Brightness", "Slope of the loud moments", "dB/octave", "brighter", "duller"),
    "dynamics": TraitTerms("Dynamics", "Range of the level", "dB", "more varied in loudness", "more even in loudness"),
    "resonance": TraitTerms(
        "Resonance", "Formants over an average man’s", "×", "higher in resonance", "lower in resonance"
    ),
    "background": TraitTerms("Background", "Steady noise, from the speech", "dB", "noisier", "freer of noise"),
    "room": TraitTerms("Room", "Time for the sound to die away", "s", "more echoing", "less echoing"),
}
