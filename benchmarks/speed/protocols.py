"""What leaving out each speaker, and ten repeats, cost beside a plain study of 64 speakers, with a warm cache."""

import random

from common import HEARWHY, header, manifest, row, scratch, timed, write_manifest

EACH_CLASS = 32
PROTOCOLS = {
    "5 folds, once": ("--repeats", 1),
    "The default, 5 repeats": (),
    "`--repeats 10`": ("--repeats", 10),
    "`--folds loso`": ("--folds", "loso"),
}
STUDIES = {"Whole": (), "`--quick`": ("--quick",)}


def small_corpus():
    rows = list({each["speaker"]: each for each in manifest("svd")}.values())
    random.Random(0).shuffle(rows)
    classes = [[each for each in rows if each["label"] == label] for label in ("healthy", "pathological")]
    return write_manifest([each for own in classes for each in own[:EACH_CLASS]])


def cost(corpus, *options):
    spent = timed(HEARWHY, "study", corpus, "--out", scratch(), *options)
    return spent.wall_s, spent.cpu_s


if __name__ == "__main__":
    corpus = small_corpus()
    for options in STUDIES.values():
        timed(HEARWHY, "study", corpus, "--out", scratch(), "--folds", "loso", "--no-audit", "--no-reasons", *options)
    header("Study", "Protocol", "Seconds", "Times the plain one", "CPU seconds", "Times the plain one")
    for study, left_out in STUDIES.items():
        costs = {name: cost(corpus, *options, *left_out) for name, options in PROTOCOLS.items()}
        plain = next(iter(costs.values()))
        for name, (wall_s, cpu_s) in costs.items():
            row(study, name, wall_s, wall_s / plain[0], cpu_s, cpu_s / plain[1])
