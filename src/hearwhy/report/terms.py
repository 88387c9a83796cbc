"""Each metric's name and plain meaning."""

from hearwhy.core.outcome import Outcome

METRICS = {
    "uar": ("UAR", "Share right, with every class counting equally"),
    "auc": ("ROC area", "How often a recording of a class outscores one that is not"),
    "matched_auc": ("Matched AUC", "The same, between recordings that are otherwise alike"),
    "accuracy": ("Accuracy", "Share of all recordings that are right"),
    "precision": ("Precision", "Share of decisions for a class that is right, averaged"),
    "recall": ("Recall", "Share of a class that is found, averaged over classes"),
    "f1": ("F1", "Precision and recall in one, averaged over classes"),
    "mcc": ("MCC", "Correlation of decision and label; 0 is guessing"),
    "pr_auc": ("PR area", "Average precision over all thresholds"),
    "spearman": ("Spearman", "Agreement in rank; 0 is guessing"),
    "mae": ("MAE", "Mean absolute error, in the label’s unit"),
    "ccc": ("CCC", "Agreement in value; 1 is exact"),
    "rmse": ("RMSE", "Root of the mean squared error"),
    "syllable_f1": ("Syllable F1", "Found and marked syllables that match, as a share of both"),
    "rate_error": ("Rate error", "Mean share by which the DDK rate is off"),
    "rate_close": ("Rate within 2%", "Share of recordings whose rate is that close"),
}
WORD_METRICS = {
    "wer": ("WER", "Words substituted, deleted or inserted, for each word said"),
    "cer": ("CER", "The same for letters"),
    "words_right": ("Words right", "Share of the words said that were written exactly"),
    "exact": ("Recordings right", "Share of recordings with no error"),
    "accuracy": ("The paper’s accuracy", "Counts every word that was rightly not written, so it flatters"),
    "ppv": ("PPV", "Share of the written words that were said"),
    "npv": ("NPV", "Share of the unwritten words that were not said; it flatters too"),
}
# What a page gives if some class is small. Two metrics that weigh the classes unlike would solve for that one's.
CLASS_MEANS = ("uar", "auc", "matched_auc")
BRANCHES = {"measures": "Measures", "mel": "ResNet on mel", "wav2vec": "wav2vec 2.0"}
RANGE_KINDS = {
    "percentiles": "The 2.5th to 97.5th percentile",
    "mean-and-sd": "The mean and 1.96 SD either way",
    "limit": "Limits that each leave out 1% of healthy voices",
    "cut-off": "A cut-off between patients and controls",
    "own": "Your own range",
}
TASK_TITLES = {
    "vowel": "Held vowel",
    "glide": "Pitch glide",
    "soft": "Softest voice",
    "loud": "Loudest voice",
    "speech": "Speech",
    "discourse": "Discourse",
    "naming": "Naming",
    "cry": "Cry",
    "pa": "“pa”",
    "ta": "“ta”",
    "ka": "“ka”",
    "pataka": "“pa-ta-ka”",
    "ddk": "DDK, trials not named",
}


def metric_terms(outcome: Outcome) -> dict[str, tuple[str, str]]:
    """As METRICS, with the class named in each metric that is about one."""
    if outcome.positive is None:
        return METRICS
    positive = f"“{outcome.positive}”"
    others = [name for name in outcome.classes if name != outcome.positive]
    negative = f"“{others[0]}”" if len(others) == 1 else f"not {positive}"
    named = {
        "sensitivity": (f"Sensitivity ({positive})", f"Share of {positive} that is called so"),
        "specificity": (f"Specificity ({negative})", f"Share of {negative} that is called so"),
        "ppv": (f"PPV ({positive})", f"Share of those called {positive} that are, at this prevalence"),
        "npv": (f"NPV ({negative})", f"Share of those called {negative} that are, at this prevalence"),
        "prevalence": (f"Prevalence ({positive})", f"Share of {positive} here; a clinic’s will differ"),
    }
    if len(others) == 1:
        named["pr_auc"] = f"PR area ({positive})", METRICS["pr_auc"][1]
    return METRICS | named
