"""Studies under the protocols that papers use, each with the audit's verdict. The last needs openSMILE."""

from common import DATA, header, row, study

SCORES_ONLY = ("--no-reasons", "--stress", 0)
SIDE_BY_SIDE = ("--where", "task=pa,ta", "--combine-tasks")
STUDIES = {
    "pvqd, leaving out each site": ("pvqd", "--label", "severity", "--where", "task=speech", "--folds-by", "site"),
    "parkinson, leaving out each speaker": (
        *("parkinson", "--recipe", "clinic", "--where", "task=pa,ta"),
        *("--folds", "loso", "--contest", 0),
    ),
    "parkinson, measures side by side": ("parkinson", "--recipe", "measures", *SIDE_BY_SIDE),
    "parkinson, eGeMAPS side by side": ("parkinson", "--recipe", "egemaps", *SIDE_BY_SIDE),
}


def told(estimate):
    return "{value:.2f} ({low:.2f} to {high:.2f})".format(**estimate)


if __name__ == "__main__":
    header("Study", "Speakers", "UAR or Spearman", "Verdict", "Shortcuts")
    for title, (corpus, *options) in STUDIES.items():
        _, results = study(DATA / corpus, *options, *SCORES_ONLY)
        metrics = results["metrics"]
        audit = results["audit"]
        found = [each for each in audit["shortcuts"] if each["verdict"] == "confound"]
        shortcuts = ", ".join(f"{each['title']} {each['score']['value']:.2f}" for each in found)
        row(title, results["speakers"], told(metrics.get("uar") or metrics["spearman"]), audit["verdict"], shortcuts)
