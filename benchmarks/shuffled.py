"""With svd's labels shuffled among its speakers, how often does the interval cover chance?"""

import numpy as np
from common import manifest, study, write_manifest

SHUFFLES = 20

rows = manifest("svd")
labels = {row["speaker"]: row["label"] for row in rows}
covered = warned = 0
for seed in range(SHUFFLES):
    swapped = dict(zip(labels, np.random.default_rng(seed).permutation(list(labels.values())), strict=True))
    _, results = study(write_manifest([row | {"label": swapped[row["speaker"]]} for row in rows]), "--no-audit")
    uar = results["metrics"]["uar"]
    covered += uar["low"] <= 0.5 <= uar["high"]
    warned += any(warning["code"] == "chance" for warning in results["warnings"])
    print(seed, uar, flush=True)
print(f"Of {SHUFFLES} shuffles, the interval covers 0.5 in {covered}, and {warned} warn of chance.")
