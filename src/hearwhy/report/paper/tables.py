"""Which tables each kind of result has."""

from collections.abc import Iterator, Mapping, Sequence

from hearwhy.core.errors import listed
from hearwhy.core.outcome import Outcome
from hearwhy.evaluation.audit import Audit
from hearwhy.evaluation.comparison import Contender
from hearwhy.evaluation.corpus_summary import CorpusSummary
from hearwhy.evaluation.findings import AuditedScores, ComparisonFindings, StudyFindings
from hearwhy.evaluation.method_benchmark import Contest
from hearwhy.evaluation.scores import Scores
from hearwhy.evaluation.segmentation import SegmenterFindings
from hearwhy.evaluation.vote_scores import VoteScores
from hearwhy.evaluation.word_errors import RecogniserFindings, WordComparisonFindings
from hearwhy.measures.catalogue import MEASURES
from hearwhy.report.paper.table import Cell, PaperTable
from hearwhy.report.terms import CLASS_MEANS, METRICS, WORD_METRICS, metric_terms
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.traits.terms import TRAIT_TERMS

INTERVALS = "In brackets are 95% intervals."
VERDICTS = {"confound": "shortcut", "restates-label": "restates the label", "other-outcome": "another outcome"}
CONTEST_SCORES = ("perturbation", "infidelity", "sufficiency", "deletion", "insertion", "overall")


def headline_of(outcome: Outcome) -> str:
    return "spearman" if outcome.is_number else "uar"


def can_show(scores: Scores) -> bool:
    """Of a test corpus or the dev rows."""
    return scores.speakers >= SMALLEST_GROUP and not scores.has_small_class


def held_out_parts(study: StudyFindings) -> dict[str, Scores]:
    return {name: scores for name, scores in (("dev", study.dev), ("test", study.test)) if scores and can_show(scores)}


def scored_tables(found: AuditedScores) -> Iterator[PaperTable]:
    """Those that a study shares with a saved model's score."""
    yield from _score_tables(found, found.outcome, "", "on unseen speakers")
    yield _corpus(found.corpus, "corpus", "The corpus.")
    if found.audit:
        yield _audit(found, found.audit)
        yield _subgroups(found.audit)


def study_tables(study: StudyFindings) -> Iterator[PaperTable]:
    yield from scored_tables(study)
    for part, scores in held_out_parts(study).items():
        yield from _score_tables(scores, study.outcome, f"{part}-", f"on the {part} speakers")
    if study.test and can_show(study.test):
        yield _corpus(study.test.corpus, "test-corpus", "The test corpus.")
    yield _folds(study)
    yield _repeats(study)
    yield _reasons(study)
    yield _stress(study)
    yield _measures(study)
    yield _inputs(study)
    yield _phones(study)
    if study.vote:
        yield _vote(study, study.vote)
    if study.balance:
        caption = f"The model without and with balancing. {INTERVALS}"
        yield contender_table("balance", caption, study.balance.contenders, METRICS, _shown(study))
    if study.contest and study.contest.speakers >= SMALLEST_GROUP:
        yield _contest(study.contest)


def comparison_tables(found: ComparisonFindings, studies: Mapping[str, StudyFindings]) -> Iterator[PaperTable]:
    first = next(iter(studies.values()))
    headline = headline_of(found.outcome)
    title = METRICS[headline][0]
    shown = [name for name in (headline, "auc", "mae", "matched_auc") if name in _shown(first)]
    rows: list[dict[str, Cell]] = []
    for recipe in found.recipes:
        study = studies[recipe.name]
        test = held_out_parts(study).get("test")
        row: dict[str, Cell] = {"recipe": recipe.name, "difference": recipe.difference.get(headline)}
        row.update(recipe.metrics)
        row["test"] = test.headline if test else None
        row["audit"] = _verdict(study)
        rows.append(row)
    columns = {"recipe": "Recipe", **{name: METRICS[name][0] for name in shown}}
    columns.update(difference=f"Δ {title}", test=f"Test {title}", audit="Audit")
    caption = (
        f"Scores on {found.speakers} unseen speakers, from {found.protocol.told(found.folds, found.seed)}. "
        f"Δ is the paired difference from “{found.recipes[0].name}”. {INTERVALS}"
    )
    yield PaperTable("comparison", caption, columns, rows)
    caption = f"Each recipe's scores, and its paired differences from the first. {INTERVALS}"
    yield contender_table("differences", caption, found.recipes, METRICS, _shown(first))
    if not first.has_small_class:
        columns = {"recipe": "Recipe", "O": "Both right", "X": "Neither", "A": "Only the first", "B": "Only this one"}
        caption = f"Recordings by which of “{found.recipes[0].name}” and each other recipe is right."
        yield PaperTable(
            "cases", caption, columns, [{"recipe": each.second, **each.recordings} for each in found.cases]
        )


def recogniser_tables(found: RecogniserFindings) -> Iterator[PaperTable]:
    test = found.test.metrics if found.test and found.test.speakers >= SMALLEST_GROUP else {}
    rows: list[dict[str, Cell]] = [
        {"metric": WORD_METRICS[name][0], "value": each, "test": test.get(name)} for name, each in found.metrics.items()
    ]
    columns = {"metric": "Metric", "value": "Out of fold", "test": "Test corpus"}
    yield PaperTable("metrics", f"The recogniser on {found.speakers} unseen speakers. {INTERVALS}", columns, rows)
    columns = {"column": "By", "group": "Group", "speakers": "Speakers"}
    columns.update({name: WORD_METRICS[name][0] for name in ("wer", "cer", "accuracy", "ppv", "npv")})
    groups: list[dict[str, Cell]] = [
        {"column": each.column, "group": each.name, "speakers": each.speakers, **each.metrics} for each in found.groups
    ]
    yield PaperTable("subgroups", f"The recogniser within subgroups. {INTERVALS}", columns, groups)


def word_comparison_tables(found: WordComparisonFindings) -> Iterator[PaperTable]:
    titles = {name: title for name, (title, _) in WORD_METRICS.items() if name != "exact"}
    rows: list[dict[str, Cell]] = [{"recipe": each.name, **each.metrics} for each in found.recipes]
    caption = f"Scores on {found.speakers} unseen speakers, from {found.protocol.told(found.folds, found.seed)}."
    yield PaperTable("comparison", f"{caption} {INTERVALS}", {"recipe": "Recipe", **titles}, rows)
    caption = f"Each recipe's scores, and its paired differences from the first. {INTERVALS}"
    yield contender_table("differences", caption, found.recipes, WORD_METRICS, list(titles))
    if found.test_speakers >= SMALLEST_GROUP:
        yield contender_table(
            "test-differences", f"On the test corpus. {caption}", found.test, WORD_METRICS, list(titles)
        )
    groups: list[dict[str, Cell]] = [
        {"column": group.column, "group": group.name, "recipe": name, **group.metrics}
        for name, scores in found.word_scores.items()
        for group in scores.groups
    ]
    columns = {"recipe": "Recipe", "column": "By", "group": "Group", **titles}
    yield PaperTable("subgroups", f"Each recipe within subgroups. {INTERVALS}", columns, groups)


def segmenter_tables(found: SegmenterFindings) -> Iterator[PaperTable]:
    columns = {"metric": "Metric", "trained": "Trained", "built_in": "Built in", "difference": "Difference"}
    for prefix, scores in (("", found), ("test-", found.test)):
        if scores and scores.speakers >= SMALLEST_GROUP:
            rows: list[dict[str, Cell]] = [
                {
                    "metric": METRICS[name][0],
                    "trained": each,
                    "built_in": scores.signal.get(name),
                    "difference": scores.difference.get(name),
                }
                for name, each in scores.metrics.items()
            ]
            caption = f"Syllables found in {scores.speakers} unseen speakers. {INTERVALS}"
            yield PaperTable(f"{prefix}metrics", caption, columns, rows)


def contender_table(
    name: str, caption: str, contenders: Sequence[Contender], terms: Mapping[str, tuple[str, str]], shown: Sequence[str]
) -> PaperTable:
    rows: list[dict[str, Cell]] = []
    for each in contenders:
        rows.append({"name": each.name, **each.metrics})
        if each.difference:
            rows.append({"name": f"{each.name} − {contenders[0].name}", **each.difference})
    columns = {metric: terms[metric][0] for metric in contenders[0].metrics if metric in shown}
    return PaperTable(name, caption, {"name": "Model", **columns}, rows)


def _shown(scores: Scores) -> Sequence[str]:
    """The metrics that tell of no small class."""
    return CLASS_MEANS if scores.has_small_class else [*scores.metrics, "matched_auc"]


def _verdict(study: StudyFindings) -> str | None:
    parts = [] if study.chance.beaten else ["not clearly above chance"]
    if study.audit and study.audit.confounds:
        parts.append(f"shortcut: {listed((each.title for each in study.audit.confounds), most=1)}")
    elif study.audit and study.chance.beaten:
        parts.append(study.audit.verdict)
    return "; ".join(parts) or None


def _score_tables(scores: Scores, outcome: Outcome, prefix: str, where: str) -> Iterator[PaperTable]:
    terms = metric_terms(outcome)
    peers = scores.peer_metrics if scores.shows_peers else {}
    by_speaker = scores.speaker_metrics if scores.speakers != scores.recordings else {}
    columns = {"metric": "Metric", "value": "Per recording", "speaker": "Per speaker", "peers": "Among peers"}
    rows: list[dict[str, Cell]] = [
        {"metric": terms[name][0], "value": each, "speaker": by_speaker.get(name), "peers": peers.get(name)}
        for name, each in scores.metrics.items()
        if name in _shown(scores)
    ]
    caption = f"Scores {where}: {scores.recordings} recordings of {scores.speakers} people. {INTERVALS}"
    yield PaperTable(f"{prefix}metrics", caption, columns, rows)
    if outcome.is_number or scores.has_small_class:
        return
    columns = {"class": "Class", **{name: METRICS[name][0] for name in ("precision", "recall", "f1")}}
    classes: list[dict[str, Cell]] = [{"class": each.name, **each.metrics} for each in scores.per_class]
    yield PaperTable(f"{prefix}classes", f"Each class {where}. {INTERVALS}", columns, classes)
    predicted = {f"predicted_{name}": name for name in outcome.classes}
    counts: list[dict[str, Cell]] = [
        {"true": name, **dict(zip(predicted, row, strict=True))}
        for name, row in zip(outcome.classes, scores.confusion, strict=True)
    ]
    caption = f"The decisions {where}, by true class (rows) and predicted class (columns)."
    yield PaperTable(f"{prefix}confusion", caption, {"true": "True class", **predicted}, counts)


def _corpus(corpus: CorpusSummary, name: str, caption: str) -> PaperTable:
    columns = {"group": "Group", "speakers": "Speakers", "recordings": "Recordings", "speech_s": "Mean speech (s)"}
    columns.update(age_mean="Mean age", age_sd="SD of age", female_pct="Female (%)")
    rows: list[dict[str, Cell]] = [
        {
            "group": each.name,
            "speakers": each.speakers,
            "recordings": each.recordings,
            "speech_s": each.speech_s,
            "age_mean": each.age[0] if each.age else None,
            "age_sd": each.age[1] if each.age else None,
            "female_pct": None if each.female_share is None else round(100 * each.female_share),
        }
        for each in corpus.groups
        if each.speech_s is not None
    ]
    return PaperTable(name, caption, columns, rows)


def _audit(found: AuditedScores, audit: Audit) -> PaperTable:
    held = "AUC" if found.outcome.kind == "classes" else "concordance"
    columns = {"source": "From", "score": METRICS[headline_of(found.outcome)][0], "verdict": "Verdict"}
    columns["held_fixed"] = f"Model's {held}, held fixed"
    rows: list[dict[str, Cell]] = [{"source": "the model", "score": found.headline}]
    for each in audit.shortcuts:
        verdict = VERDICTS.get(each.verdict, each.verdict)
        held_fixed = each.held_fixed.auc if each.held_fixed else None
        rows.append({"source": each.title, "score": each.score, "verdict": verdict, "held_fixed": held_fixed})
    if audit.matched and len(audit.matched.on) > 1:
        rows.append({"source": " and ".join(audit.matched.on), "held_fixed": audit.matched.auc})
    return PaperTable("audit", f"The label as predicted from one thing alone. {INTERVALS}", columns, rows)


def _subgroups(audit: Audit) -> PaperTable:
    columns = {"column": "By", "group": "Group", "class": "Class", "speakers": "Speakers", "score": "Spearman"}
    columns.update(right="Share right", peers="Among peers", coverage="90% coverage", note="Note")
    rows: list[dict[str, Cell]] = [
        {
            "column": group.column,
            "group": group.name,
            "class": each.label,
            "speakers": each.speakers,
            "score": group.score if each.label is None else None,
            "right": None if each.label is None else each.right,
            "peers": each.peer_right,
            "coverage": each.coverage,
            "note": "weak" if each.is_weak else "",
        }
        for group in audit.subgroups
        for each in group.results
    ]
    return PaperTable("subgroups", f"The model within subgroups. {INTERVALS}", columns, rows)


def _folds(study: StudyFindings) -> PaperTable:
    metrics = ("spearman", "mae", "ccc") if study.outcome.is_number else ("uar", "auc", "accuracy")
    columns = {"left_out": "Left out", "speakers": "Speakers", **{name: METRICS[name][0] for name in metrics}}
    rows: list[dict[str, Cell]] = [
        {"left_out": each.name, "speakers": each.speakers, **each.metrics} for each in study.by_fold if each.is_shown
    ]
    return PaperTable("folds", f"Scores by the {study.protocol.by} that was left out. {INTERVALS}", columns, rows)


def _repeats(study: StudyFindings) -> PaperTable:
    terms = metric_terms(study.outcome)
    columns = {"metric": "Metric", "mean": "Mean", "sd": "SD", "lowest": "Lowest", "highest": "Highest"}
    rows: list[dict[str, Cell]] = [
        {
            "metric": terms[name][0],
            "mean": each.mean,
            "sd": each.sd,
            "lowest": min(each.values),
            "highest": max(each.values),
        }
        for name, each in (study.repeats.metrics if study.repeats else {}).items()
        if name in _shown(study)
    ]
    return PaperTable("repeats", f"Scores of each of {study.protocol.repeats} draws of the folds.", columns, rows)


def _vote(study: StudyFindings, vote: VoteScores) -> PaperTable:
    terms = metric_terms(study.outcome)
    rows: list[dict[str, Cell]] = [
        {"metric": terms[name][0], "value": each} for name, each in vote.metrics.items() if name in _shown(study)
    ]
    caption = f"Scores of a vote over each person's recordings. {INTERVALS}"
    return PaperTable("vote", caption, {"metric": "Metric", "value": "By vote"}, rows)


def _reasons(study: StudyFindings) -> PaperTable:
    method = study.reasons_method
    columns = {"trait": "Trait", "share": "Share", "unit": "Unit"}
    columns.update(high=method.high if method else "", low=method.low if method else "")
    rows: list[dict[str, Cell]] = []
    for each in study.reasons:
        terms = TRAIT_TERMS[each.trait]
        rows.append({"trait": terms.title, "share": each.share, "unit": terms.unit, "high": each.high, "low": each.low})
    if study.unexplained:
        rows.append({"trait": "Unexplained", "share": study.unexplained})
    caption = f"Each trait's share of the difference in the model's score, and its usual values. {INTERVALS}"
    return PaperTable("reasons", caption, columns, rows)


def _stress(study: StudyFindings) -> PaperTable:
    columns = {"change": "With", "flipped": "Decisions that flip", "while_ok": "With the status ok"}
    rows: list[dict[str, Cell]] = [
        {"change": each.title, "flipped": each.flipped, "while_ok": each.while_ok}
        for each in study.stress
        if each.speakers >= SMALLEST_GROUP
    ]
    return PaperTable("stress", f"The same recordings, made differently. {INTERVALS}", columns, rows)


def _measures(study: StudyFindings) -> PaperTable:
    columns = {"measure": "Measure", "size": "Mean size", "low": "Lowest third", "high": "Highest third"}
    rows: list[dict[str, Cell]] = [
        {"measure": MEASURES[each.name].title, "size": each.size, "low": each.low, "high": each.high}
        for each in (study.measure_relevance.measures if study.measure_relevance else ())
    ]
    return PaperTable(
        "measures", "Shapley values: their mean size, and their mean where a measure is low or high.", columns, rows
    )


def _inputs(study: StudyFindings) -> PaperTable:
    rows: list[dict[str, Cell]] = [{"input": each.name, "size": each.size} for each in study.input_effects]
    caption = "How far a decision moves when one input is given its typical value."
    return PaperTable("inputs", caption, {"input": "Input", "size": "Mean effect"}, rows)


def _phones(study: StudyFindings) -> PaperTable:
    units = study.relevance.units if study.relevance else None
    columns = {"target": "For", "kind": "Kind", "unit": "Unit", "speakers": "Speakers", "lift": "Lift"}
    rows: list[dict[str, Cell]] = [
        {"target": target.target, "kind": kind, "unit": each.label, "speakers": each.speakers, "lift": each.lift}
        for target in (units.targets if units else ())
        for kind, own in (("phone", target.phones), ("word", target.words))
        for each in own
    ]
    return PaperTable(
        "phones", f"Each unit's share of the relevance over its share of time. {INTERVALS}", columns, rows
    )


def _contest(contest: Contest) -> PaperTable:
    columns = {"method": "Method", **{name: name.capitalize() for name in CONTEST_SCORES}, "likeness": "Likeness"}
    rows: list[dict[str, Cell]] = [
        {"method": each.method, "likeness": each.likeness, **each.scores}
        for each in (*contest.entries, *contest.baselines)
    ]
    caption = f"The explanation methods on {contest.recordings} unseen recordings. {INTERVALS}"
    return PaperTable("contest", caption, columns, rows)
