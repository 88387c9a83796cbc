"""Frozen and tuned AST on svd, and the seven views on cry's age groups, in runs short enough for two cores."""

import sys

from common import header, manifest, read_json, row, study, write_manifest

CHECKPOINT = ("--encoder", "google/vit-base-patch16-224")
VIEWS = ("spectrogram", "mel", "waveform", "chroma", "mfcc", "gfcc", "tempogram")
# Model-labelled: these are the diagnoses with no lesion, palsy or operation.
NON_ORGANIC = ("funktionell", "psychogen", "dysodie", "mutation", "phonasthenie", "poltersyndrom", "sigmatismus")


def interval(estimate):
    return "{value:.2f} ({low:.2f} to {high:.2f})".format(**estimate)


def kind(pathology):
    """Empty for somebody with diagnoses of both kinds."""
    kinds = {any(word in each.lower() for word in NON_ORGANIC) for each in pathology.split(";")}
    return "" if len(kinds) > 1 else "non-organic" if kinds.pop() else "organic"


def svd():
    rows = manifest("svd")[::2]
    options = (*CHECKPOINT, "--folds", 2, "--stress", 0)
    recipes = ("--recipe", "ast-frozen", "--recipe", "ast-finetuned", "--tuned-blocks", 2, "--epochs", 10)
    folder, results = study(write_manifest(rows), *recipes, "--language", "de", *options)
    header(f"svd, {len(rows)} recordings", "UAR", "AUC", "Spread", "Phones with most lift, for pathological")
    for each in results["recipes"]:
        relevance = read_json(folder / each["name"] / "results.json")["relevance"]
        phones = relevance["units"]["targets"][-1]["phones"][:4]
        told = ", ".join(f"/{phone['label']}/ {interval(phone['lift'])}" for phone in phones)
        row(
            each["name"],
            *(interval(each["metrics"][name]) for name in ("uar", "auc")),
            interval(relevance["spread"]),
            told,
        )
    print(results["cases"], results["recipes"][1]["difference"]["uar"])
    patients = [
        each | {"label": kind(each["pathology"])} for each in rows if each["pathology"] and kind(each["pathology"])
    ]
    results = study(write_manifest(patients), "--recipe", "ast-frozen", "--no-audit", *options)[1]
    row(
        f"organic or not, {len(patients)} recordings",
        *(interval(results["metrics"][name]) for name in ("uar", "auc")),
        "",
        "",
    )


def cry():
    rows = [each for each in {each["speaker"]: each for each in manifest("cry")}.values() if each["age_group"]]
    options = ("--label", "age_group", "--tuned-blocks", 0, "--folds", 3, "--no-audit")
    results = study(write_manifest(rows), *(f"--recipe=vit-{view}" for view in VIEWS), *options)[1]
    header(f"cry, {len(rows)} recordings", "UAR", "AUC")
    for each in results["recipes"]:
        row(each["name"], *(interval(each["metrics"][name]) for name in ("uar", "auc")))


for part in sys.argv[1:] or ["svd", "cry"]:
    {"svd": svd, "cry": cry}[part]()
