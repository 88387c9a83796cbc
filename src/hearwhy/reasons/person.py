"""The reasons for one recording: what the model says once each trait is made typical."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched

from hearwhy.core.audio import Array, Audio
from hearwhy.core.recording import Recording
from hearwhy.model.card import Card
from hearwhy.model.model import Model
from hearwhy.model.typicals import Typicals
from hearwhy.reasons.records import Evidenced, Reasoning, TraitReason
from hearwhy.reasons.scoring import Contrast, decide_spread
from hearwhy.results.records import rounded
from hearwhy.traits.analysis import Analysis
from hearwhy.traits.table import TRAITS, opening, positions

TYPICAL_WITHIN = 0.25  # of a step. So small a change cannot be heard, and is not made
LEAST_LOG_ODDS, LEAST_SDS, LEAST_SHARE = 0.15, 0.075, 0.15  # the last, of the strongest effect
MOST_TOLD = 3
DOUBLE_CHECKED = 5
SMALL_PART = 1 / 3  # of the evidence


@dataclass(frozen=True, eq=False)
class _Judge:
    """Gives each sound's evidence for the target, and what is told of it: a probability, or the number."""

    model: Model
    recording: Recording
    target: str
    among_peers: bool
    original: Audio

    @cached_property
    def before(self) -> tuple[float, float]:
        evidence, said = self([self.original])
        return evidence[0], said[0]

    @property
    def slightest(self) -> float:
        """The least effect that is worth telling."""
        card = self.model.card
        return LEAST_SDS * card.spread if card.outcome.is_number else LEAST_LOG_ODDS

    def __call__(self, sounds: Sequence[Audio]) -> tuple[Array, Array]:
        card = self.model.card
        decisions = decide_spread(self.model, sounds, self.recording)
        outputs = decisions.peer_scores if self.among_peers and decisions.has_peers.all() else decisions.scores
        if card.outcome.is_number:
            return (outputs[:, 0] - card.centre) * (1 if self.target == "higher" else -1), outputs[:, 0]
        index = card.outcome.index(self.target)
        others = () if card.multi_label else tuple(at for at in range(outputs.shape[1]) if at != index)
        return Contrast((index,), others).score(outputs), outputs[:, index]


@dataclass(frozen=True, eq=False)
class _Trial:
    """One trait, edited by `amount`."""

    name: str
    amount: float
    audio: Audio
    effect: float
    after: float


def find_reasons(
    model: Model,
    speech: Audio,
    recording: Recording,
    target: str,
    *,
    among_peers: bool = False,
    is_familiar: bool = True,
) -> Evidenced:
    """What was typical in the study says nothing of a recording that is unlike the study's, which gets fixed steps."""
    sound = Analysis(opening(speech))
    own = {name: at for name, at in zip(TRAITS, positions(sound).tolist(), strict=True) if not math.isnan(at)}
    groups = _reference_groups(model.card, target)
    typicals = model.card.typicals if is_familiar else None
    typical = _typical_positions(typicals, groups, recording, own) if typicals else {}
    judge = _Judge(model, recording, target, among_peers, sound.audio)
    trials = _towards_typical(sound, own, typical, judge) if typical else _by_steps(sound, own, judge)
    if typicals and typical and target in (model.card.outcome.controls, "lower"):
        trials = _on_own_side(trials, typical, _typical_positions(typicals, [target], recording, own))
    trials.sort(key=lambda each: -each.effect)
    least = max([judge.slightest, *(LEAST_SHARE * each.effect for each in trials)])
    told = [each for each in trials[:MOST_TOLD] if each.effect >= least]
    together = _with_all(told) if len(told) > 1 else None
    evidence, said = judge.before
    fall = told[0].effect if told else 0.0
    said_together = None
    if together:
        left, after = judge([together])
        fall = evidence - left[0]
        said_together = rounded(after[0])
    reasoning = Reasoning(
        file=recording.file,
        target=target,
        is_number=model.card.outcome.is_number,
        before=rounded(said),
        told=len(told),
        together=said_together,
        is_small_part=bool(told and typical and fall < SMALL_PART * evidence),
        typical_of=tuple(groups) if typical else (),
        left_out=tuple(name for name in TRAITS if name not in own),
        is_excerpt=sound.audio.duration < speech.duration,
    )
    reasons = [_reason(each, own[each.name], typical.get(each.name)) for each in trials]
    return Evidenced(reasons, reasoning, sound.audio, [each.audio for each in told], together)


def _on_own_side(trials: Sequence[_Trial], others: dict[str, float], own_group: dict[str, float]) -> list[_Trial]:
    """Lying beyond the patients is no sign of health, whatever the model makes of it."""
    return [each for each in trials if each.amount * (own_group.get(each.name, math.nan) - others[each.name]) < 0]


def _towards_typical(sound: Analysis, own: dict[str, float], typical: dict[str, float], judge: _Judge) -> list[_Trial]:
    ways = {name: position - own[name] for name, position in typical.items()}
    edits = [(name, way) for name, way in ways.items() if abs(way) >= TYPICAL_WITHIN * TRAITS[name].step]
    trials = _tried(sound, edits, judge)
    trials.sort(key=lambda each: -each.effect)
    # If the opposite edit lowers the evidence too, that much is due to editing at all, and not to the trait.
    strongest = [each for each in trials[:DOUBLE_CHECKED] if each.effect >= judge.slightest]
    opposites = _tried(sound, [(each.name, -each.amount) for each in strongest], judge)
    for at, opposite in enumerate(opposites):
        trials[at] = replace(trials[at], effect=trials[at].effect - max(0.0, opposite.effect))
    return trials


def _by_steps(sound: Analysis, own: dict[str, float], judge: _Judge) -> list[_Trial]:
    """A step up and a step down. What they have in common is due to editing at all, and cancels."""
    both = _tried(sound, [(name, sign * TRAITS[name].step) for name in own for sign in (1, -1)], judge)
    trials = []
    for up, down in batched(both, 2, strict=True):
        against = max(up, down, key=lambda each: each.effect)
        trials.append(replace(against, effect=min(against.effect, abs(up.effect - down.effect) / 2)))
    return trials


def _tried(sound: Analysis, edits: Sequence[tuple[str, float]], judge: _Judge) -> list[_Trial]:
    if not edits:
        return []
    sounds = [TRAITS[name].edited(sound, amount) for name, amount in edits]
    evidence, said = judge(sounds)
    before, _ = judge.before
    return [
        _Trial(name, amount, audio, before - evidence[row], said[row])
        for row, ((name, amount), audio) in enumerate(zip(edits, sounds, strict=True))
    ]


def _reason(trial: _Trial, position: float, typical: float | None) -> TraitReason:
    trait = TRAITS[trial.name]
    return TraitReason(
        trait=trial.name,
        effect=rounded(trial.effect),
        measure=trait.measure_name,
        value=rounded(trait.value(position)),
        typical=None if typical is None else rounded(trait.value(typical)),
        moved_to=rounded(trait.moved(position, trial.amount)),
        after=rounded(trial.after),
    )


def _with_all(trials: Sequence[_Trial]) -> Audio:
    audio = trials[0].audio
    for each in trials[1:]:
        sound = Analysis(audio)
        trait = TRAITS[each.name]
        if not math.isnan(trait.position(sound)):  # an earlier edit may have taken what it needs
            audio = trait.edited(sound, each.amount)
    return audio


def _reference_groups(card: Card, target: str) -> list[str]:
    """The controls; or for a control, and where there are none, everybody else."""
    outcome = card.outcome
    if outcome.is_number:
        return ["lower" if target == "higher" else "higher"]
    if outcome.controls not in (None, target):
        return [str(outcome.controls)]
    return [name for name in outcome.classes if name != target]


def _typical_positions(
    typicals: Typicals, groups: Sequence[str], recording: Recording, own: dict[str, float]
) -> dict[str, float]:
    sex = recording.sex
    if not sex and "pitch" in own:
        # Halfway between the sexes is typical of nobody, so the voice is compared with those that are nearer in pitch.
        usual = {each: typicals.position("pitch", groups, recording, each) for each in ("f", "m")}
        sex = min(usual, key=lambda each: abs((usual[each] or 0) - own["pitch"]))
    found = {name: typicals.position(name, groups, recording, sex) for name in own}
    return {name: position for name, position in found.items() if position is not None}
