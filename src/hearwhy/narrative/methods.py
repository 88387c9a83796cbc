"""A methods paragraph that can go into a paper."""

import re
from collections.abc import Mapping
from typing import Any

from hearwhy.evaluation.findings import AuditedScores, Provenance, StudyFindings
from hearwhy.evaluation.protocol.call import Call
from hearwhy.measures.catalogue import MEASURES
from hearwhy.narrative.phrases import counted, joined, sentences
from hearwhy.networks.config import MethodsWording
from hearwhy.networks.registry import stored_config
from hearwhy.training.metrics import RESAMPLES

CHOSEN_BY = {"macro-f1": "macro-F1", "uar": "UAR", "loss": "loss"}
OPTIMISERS = {"adam": "Adam", "adamw": "AdamW", "gtso": "GTSO", "tangent-search": "tangent search"}


def methods_paragraph(findings: StudyFindings) -> str:
    made = findings.provenance
    is_number = findings.outcome.is_number
    recordings = counted(findings.recordings, "simulated recording" if findings.simulated else "recording")
    parts = [
        f"{recordings} of {counted(findings.speakers, 'speaker')} were analysed with the recipe “{made.recipe}”.",
        tell_choices(findings.call),
    ]
    if made.settings["network"].get("source") != "table":
        parts.append("Each recording was resampled to 16 kHz and trimmed of leading and trailing silence.")
    if made.measures:
        measures = joined(MEASURES[name].name_in_text for name in made.measures)
        tasks = "tasks" if len(made.tasks) > 1 else "task"
        parts.append(f"The input features were {measures}, from the {tasks} {joined(made.tasks)}.")
    parts.append(_network(made, "regression" if is_number else "classifier with equally weighted classes"))
    if made.combined_tasks:
        parts.append(
            f"A recording here is one person's tasks on one occasion ({joined(made.combined_tasks)}): each task's "
            "inputs were averaged over its repetitions, and concatenated for one decision."
        )
    if made.started_from:
        parts.append(f"The weights were initialised from another model ({made.started_from}), with a new output layer.")
    augmentations = made.settings["augmentation"]["changes"]
    if augmentations:
        parts.append(f"Training recordings were augmented ({joined(augmentations)}).")
    if made.encoders and not findings.learning and made.settings["augmentation"]["pairs"]:
        parts.append("A consistency penalty was applied for simulated reverberation, noise, microphones and codecs.")
    if findings.balance:
        parts.append(f"Training used overlap weights for {joined(findings.balance.columns)}.")
    if findings.protocol.split and findings.test:
        parts.append(f"The recordings that the column “{findings.protocol.split}” holds out were set aside first.")
    parts.append(f"Scores are out of fold, from {findings.protocol.told(made.folds, made.seed)}.")
    if findings.repeats:
        averaged = "Each recording's predictions" if findings.repeats.averages_decisions else "The scores"
        parts.append(
            f"{averaged} were averaged over the repetitions, and each resample took one repetition's predictions."
        )
    doubt = "conformal prediction intervals" if is_number else "calibration (Platt scaling)"
    if findings.learning:
        parts.append(_training(made.settings["training"], doubt, is_number=is_number))
    else:
        chosen = "regularisation strength"
        if made.encoders and not findings.is_quick:
            chosen = f"number of layers, the {chosen}"
        parts.append(
            f"The {chosen} and the {doubt} were fitted by nested leave-one-speaker-out cross-validation within each "
            "training fold."
        )
    if findings.dev:
        parts.append(
            f"A model of the training set alone was scored on the {findings.dev.recordings} development recordings."
        )
    if findings.test:
        parts.append(
            "A final model, fitted to all these recordings in the same way, was scored once on a test set of "
            f"{counted(findings.test.recordings, 'recording')} of {counted(findings.test.speakers, 'speaker')}."
        )
    parts.append(tell_intervals(findings))
    if findings.is_quick:
        parts.append("The study was run in its quick form, with no audit for confounds.")
    if findings.reasons and findings.reasons_method:
        parts.append(
            f"Voice traits were measured in {findings.reasons_method.measured} recordings. Of those, "
            f"{findings.reasons_method.edited} were resynthesised with each trait shifted by the difference between "
            "the groups, and scored again out of fold."
        )
    device = "CPU" if made.device == "cpu" else "GPU"
    parts.append(f"Software: {tell_software(made.versions)}, on the {device}.")
    return sentences(*parts)


def tell_choices(call: Call | None) -> str:
    """Which rows and classes were picked. A condition may name a speaker, so only its column is told."""
    options = call.options if call else {}
    parts = []
    if options.get("where"):
        columns = dict.fromkeys(re.split("[<>=!]", text)[0].strip() for text in options["where"])
        parts.append(f"Recordings were selected by {joined(columns)}.")
    for text in options.get("merge", ()):
        new, _, members = text.partition("=")
        parts.append(f"The class “{new}” was made of {members.replace(',', ', ')}.")
    if options.get("keep") or options.get("drop"):
        parts.append("The corpus's other classes were left out.")
    return " ".join(parts)


def tell_intervals(findings: AuditedScores) -> str:
    return (
        f"Intervals are 95% percentile bootstrap intervals from {RESAMPLES:,} resamples of speakers, each with one "
        "worst-case speaker for the low end and one best-case speaker for the high end, so that a small sample "
        "without errors does not get an interval of zero width. The test against "
        f"chance used {findings.chance.permutations} permutations among speakers (p = {findings.chance.p_value:.3f})."
    )


def tell_software(versions: Mapping[str, str]) -> str:
    return joined(f"{name} {number}" for name, number in versions.items())


def _training(training: Mapping[str, Any], doubt: str, *, is_number: bool) -> str:
    loss = "smooth L1" if is_number else training["loss"]
    chosen_by = "loss" if is_number else CHOSEN_BY[training["select_by"]]
    few = training.get("trust_held_out_from")
    return (
        f"Training minimised the {loss} loss with {OPTIMISERS[training['optimiser']]} "
        f"for up to {training['epochs']} epochs, in batches of {training['batch']}, at a learning rate of "
        f"{training['learning_rate']:g} on a {training['schedule']} schedule. About {training['validation_share']:.0%} "
        f"of each training fold's speakers were held out; they chose the epoch by {chosen_by} and fitted the {doubt}."
        + (
            f" Where they had under {few} recordings, the last epoch was kept, with its decision threshold."
            if few
            else ""
        )
    )


def _network(made: Provenance, head: str) -> str:
    pairs = dict.fromkeys(zip(made.encoders, made.depths, strict=True))  # combined tasks each have their own
    with_layers = [f"{name} ({counted(depth, 'layer')})" for name, depth in pairs]
    wording = MethodsWording(
        heard=f"normalised in level and limited to {made.settings['front_end']['top_hz']:.0f} Hz",
        head=head,
        encoders=joined(made.encoders) if made.encoders else "",
        encoders_with_layers=joined(with_layers) if with_layers else "",
        depths=[depth for _, depth in pairs],
    )
    return stored_config(made.settings).describe(wording)
