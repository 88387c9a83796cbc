"""Which recipes each option of a study applies to. An option that would do nothing is an error."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from hearwhy.core.errors import InputError, listed
from hearwhy.experiment.options import USUAL_FOLDS, StudyOptions
from hearwhy.networks.config import NetworkConfig
from hearwhy.recipe.schema import Recipe


@dataclass(frozen=True)
class OptionRule:
    """`purpose` completes the sentence "It is for ..."."""

    option: str
    is_given: bool
    applies_to: Callable[[NetworkConfig], bool]
    purpose: str


def require_applicable(options: StudyOptions, recipes: Mapping[str, Recipe]) -> None:
    """An option applies if any of the recipes uses it."""
    names = listed(f"'{name}'" for name in recipes)
    named = f"the recipe {names}" if len(recipes) == 1 else f"any of the recipes {names}"
    faults = [
        f"{rule.option} does not apply to {named}: it is for {rule.purpose}."
        for rule in _rules(options)
        if rule.is_given and not any(rule.applies_to(recipe.network) for recipe in recipes.values())
    ]
    if faults:
        cure = "Drop it" if len(faults) == 1 else "Drop them"
        raise InputError(f"{' '.join(faults)} {cure}, or choose another --recipe.")
    left_out = {"--restates": options.restates, "--stress": options.stress, "--contest": options.contest}
    if options.quick and (given := [name for name, value in left_out.items() if value]):
        raise InputError(f"{listed(given)} does not apply with --quick, which leaves that step out. Drop one of them.")
    if options.restates and not options.audit:
        raise InputError("--restates does not apply with --no-audit: only the audit reads it. Drop one of the two.")
    if options.combine_tasks:
        _require_combinable(options, recipes)
    if options.folds_by and options.folds != USUAL_FOLDS:
        raise InputError("--folds does not apply with --folds-by, whose column gives the folds. Drop one of the two.")
    if (options.repeats or 1) > 1 and not options.drawn_folds:
        raise InputError("--repeats draws the folds again, but these folds leave nothing to chance. Drop --repeats.")


def _require_combinable(options: StudyOptions, recipes: Mapping[str, Recipe]) -> None:
    """All recipes must then decide for people, or they could not be compared."""
    others = [f"'{name}'" for name, recipe in recipes.items() if not recipe.network.combines_tasks]
    if others:
        raise InputError(
            f"--combine-tasks does not apply to {listed(others)}: it is for frozen encoders under a linear head, "
            "measures and features. Drop it, and set `vote = true` in the recipe to decide for each person."
        )
    of_single_recordings = {
        "--stress": options.stress,
        "--contest": options.contest,
        "--measures": options.measures,
        "--init": options.init,
    }
    given = [name for name, value in of_single_recordings.items() if value]
    if given:
        raise InputError(
            f"{listed(given)} is about single recordings, and does not apply with --combine-tasks. Drop it."
        )


def _rules(options: StudyOptions) -> list[OptionRule]:
    """A value that asks for nothing, such as `--stress 0` or `--encoder none`, does not count as given."""
    labels = "a study of labels"
    return [
        OptionRule("--quick", options.quick, _learns_labels, labels),
        OptionRule("--positive", options.positive is not None, _learns_labels, labels),
        OptionRule("--controls", options.controls is not None, _learns_labels, labels),
        OptionRule("--regression", options.regression is True, _learns_labels, labels),
        OptionRule("--classes", options.regression is False, _learns_labels, labels),
        OptionRule("--repeats", (options.repeats or 1) > 1, _learns_labels, labels),
        OptionRule("--keep", bool(options.keep), _learns_labels, labels),
        OptionRule("--drop", bool(options.drop), _learns_labels, labels),
        OptionRule("--merge", bool(options.merge), _learns_labels, labels),
        OptionRule("--balance", bool(options.balance), _learns_labels, labels),
        OptionRule("--restates", bool(options.restates), _learns_labels, labels),
        OptionRule(
            "--stress",
            bool(options.stress),
            lambda network: _learns_labels(network) and network.feature_source != "table",
            "a study of labels whose model takes its input from the sound",
        ),
        OptionRule(
            "--augment or --noise",
            bool(set(options.augment or ()) - {"none"} or options.noise),
            lambda network: not network.feature_source,
            "a recipe that does not read another program's features",
        ),
        OptionRule(
            "--measures",
            options.measures,
            lambda network: _learns_labels(network) and not network.feature_source,
            "a study of labels whose model `assess` can use",
        ),
        OptionRule("--label", bool(options.label), _learns_a_column, "a study of labels or transcripts"),
        OptionRule("--language", bool(options.language), _learns_a_column, "a study of labels or transcripts"),
        OptionRule(
            "--task",
            bool(options.task),
            lambda network: network.reads_measures or (options.measures and _learns_labels(network)),
            "a recipe that reads measures, or a study of labels with --measures",
        ),
        OptionRule(
            "--intelligibility",
            bool(options.intelligibility),
            lambda network: "intelligibility" in network.wanted_measures(usual=["intelligibility"]),
            "a recipe that reads intelligibility among its measures, such as clinic",
        ),
        OptionRule(
            "--contest",
            bool(options.contest),
            lambda network: _learns_labels(network) and network.reads_sound,
            "a study of labels whose network reads the sound itself, and so has maps",
        ),
        OptionRule(
            "--init",
            bool(options.init),
            lambda network: _learns_labels(network) and not network.fits_head_only,
            "a study of labels whose network is trained in epochs",
        ),
        OptionRule(
            "--epochs",
            options.epochs is not None,
            lambda network: not network.fits_head_only,
            "a network that is trained in epochs, not fitted in one step",
        ),
        OptionRule(
            "--tuned-blocks",
            bool(options.tuned_blocks),
            lambda network: network.tunes_blocks,
            "an AST or a ViT whose recipe tunes blocks, such as ast-finetuned",
        ),
        OptionRule(
            "--encoder",
            options.encoder not in (None, "none"),
            lambda network: network.takes_encoder,
            "a recipe with a pretrained speech encoder, an AST or a ViT",
        ),
    ]


def _learns_labels(network: NetworkConfig) -> bool:
    return network.study == "labels"


def _learns_a_column(network: NetworkConfig) -> bool:
    return network.study != "syllables"
