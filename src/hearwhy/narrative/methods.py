"""A methods paragraph that can go into a paper."""

from hearwhy.findings.study import StudyFindings
from hearwhy.narrative.phrases import counted, joined, sentences


def methods_paragraph(findings: StudyFindings) -> str:
    made, is_number = findings.provenance, findings.outcome.is_number
    kind = "simulated " * findings.simulated
    encoders = joined(
        f"{name} ({counted(depth, 'layer')})" for name, depth in zip(made.encoders, made.depths, strict=True)
    )
    changes = made.settings["augmentation"]["changes"] if made.settings["augmentation"]["copies"] else []
    return sentences(
        f"{counted(findings.recordings, kind + 'recording')} of {counted(findings.speakers, 'speaker')} were analysed "
        f"with the recipe “{made.recipe}”.",
        f"Each was limited to {made.settings['front_end']['top_hz']:.0f} Hz, cut from its first speech sound "
        "to its last, and brought to one level.",
        f"The frozen encoder{'s' * (len(made.encoders) > 1)} {encoders} ran at its true length, and the mean and SD of "
        f"each layer went to a ridge {'regression' if is_number else 'classifier with equally weighted classes'}.",
        f"Training recordings were augmented ({joined(changes)})." if changes else "",
        f"Overlap weights balanced {joined(findings.balance.columns)} in training." if findings.balance else "",
        f"Scores are out of fold, from {made.folds} stratified folds grouped by speaker (seed {made.seed}).",
        f"The number of layers, the penalty and the {'intervals' if is_number else 'calibration'} were fitted "
        "inside each training fold, by leaving out one speaker at a time.",
        "A last model, fitted to all recordings in the same way, was scored once on the test corpus."
        if findings.test
        else "",
        f"Intervals are 95% percentile intervals from {made.resamples:,} resamples of speakers, and the test against "
        f"chance used {findings.chance.permutations} permutations among speakers (p = {findings.chance.p_value:.3f}).",
        f"Software: {joined(f'{name} {number}' for name, number in made.versions.items())}, on the "
        f"{'CPU' if made.device == 'cpu' else 'GPU'}.",
    )
