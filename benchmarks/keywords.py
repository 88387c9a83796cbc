"""The two CNNs on unseen speakers of keywords, with and without augmentation, and the contest on each."""

from common import DATA, header, row, study

RECIPES = ("multi-attention-cnn", "attention-cnn")
CONTESTED = 60
SCORES = ("perturbation", "infidelity", "sufficiency", "deletion", "insertion", "margin", "margin_blur")
VARIANTS = {"yes": ("--contest", CONTESTED), "no": ("--augment", "none", "--contest", 0)}

contests = {}
header("Recipe", "Augmented", "Accuracy", "95% interval", "F1", "MCC")
for recipe in RECIPES:
    for augmented, options in VARIANTS.items():
        results = study(DATA / "keywords", "--recipe", recipe, "--no-audit", *options)[1]
        accuracy, f1, mcc = (results["metrics"][name] for name in ("accuracy", "f1", "mcc"))
        row(
            recipe,
            augmented,
            accuracy["value"],
            "{low:.3f} to {high:.3f}".format(**accuracy),
            f1["value"],
            mcc["value"],
        )
        contests.setdefault(recipe, results["contest"])

for recipe, contest in contests.items():
    header(recipe, *SCORES, "likeness", "empty")
    for each in contest["entries"] + contest["baselines"]:
        scores = (f"{each['scores'][name]['value']:.{0 if name == 'sufficiency' else 2}f}" for name in SCORES)
        row(
            each["method"],
            *scores,
            "" if each["likeness"] is None else f"{each['likeness']:.2f}",
            f"{each['empty']:.0%}",
        )
    print(f"\n{contest['winner']} leads {contest['runner_up']} by {contest['lead']}")
