"""What a study says of itself must not flatter, and must reach those whom it concerns."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from support import codes, read_rows, write_rows

import hearwhy
from hearwhy.attribution.faithfulness import Faithfulness, MapScores
from hearwhy.core.outcome import Outcome
from hearwhy.evaluation.audit import audit, try_cue
from hearwhy.evaluation.balance import Balance, unbalanced_cues
from hearwhy.evaluation.bands import shown_bands
from hearwhy.evaluation.comparison import compare
from hearwhy.evaluation.cues import Cue
from hearwhy.evaluation.findings import TestScores as ScoresOnTest
from hearwhy.evaluation.matching import Matched, matched
from hearwhy.evaluation.protocol.repeats import Repeats
from hearwhy.evaluation.scores import score
from hearwhy.evaluation.subgroups import subgroup_notices
from hearwhy.experiment.study_card import with_study
from hearwhy.model.card import Card
from hearwhy.model.model import Decisions
from hearwhy.model.peers import People
from hearwhy.narrative.explanation import tell_faithfulness
from hearwhy.narrative.study import tell_study
from hearwhy.report.study import study_page
from hearwhy.results.records import Estimate, Notice, folded
from hearwhy.training.splits import Splits

TWO = Outcome("label", "classes", ("healthy", "ill"), "ill", "healthy")


def splits_of(truth, speakers=None):
    speakers = np.arange(len(truth)) if speakers is None else speakers
    return Splits(TWO, np.array(truth), speakers, speakers // 2 % 5, 0, People.unknown(len(truth)))


def decisions_of(said, among_peers=None):
    scores = np.eye(2)[said]
    peers = np.full_like(scores, np.nan) if among_peers is None else among_peers
    return Decisions(scores, scores > 0, np.zeros(len(said), dtype=bool), peers)


def column(name, values):
    return Cue(name, name, "metadata", np.array(values))


def audited(study, splits, decisions, *cues):
    """The study, as if these had been its decisions."""
    scores = score(TWO, splits.truth, decisions, splits.groups, splits.resamples)
    found = audit(splits, decisions, scores.headline, [try_cue(splits, cue) for cue in cues])
    warnings = subgroup_notices(found.weak, TWO)
    return study.model_copy(update={**dict(scores), "outcome": TWO, "audit": found, "warnings": warnings})


@pytest.fixture(scope="module")
def ageist(trained):
    """It flags 29 of 32 healthy people over 50, and misses 15 of 20 young patients, who each speak twice."""
    cells = [(0, 20, 100, 0), (0, 40, 30, 0), (0, 60, 32, 29), (1, 40, 30, 0), (1, 60, 100, 0), (1, 20, 40, 30)]
    rows = [(label, age, label ^ (n < wrong)) for label, age, count, wrong in cells for n in range(count)]
    truth, ages, said = map(np.array, zip(*rows, strict=True))
    speakers = np.append(np.arange(292), 292 + np.arange(40) // 2)
    among_peers = np.eye(2)[truth]
    among_peers[:10] = np.nan
    return audited(trained, splits_of(truth, speakers), decisions_of(said, among_peers), column("age", ages * 1.0))


def test_the_worst_subgroup_opens_the_report_in_counts(ageist):
    worst = "29 of 32 “healthy” people aged 50 and over were flagged"
    assert worst in study_page(ageist, tell_study(ageist)).partition("<h2>")[0]
    assert worst in str(ageist)
    (warning,) = ageist.warnings
    assert warning.code == "subgroup:age"
    assert "30 of 40 “ill” recordings of 20 people aged 18 to 29 were missed" in warning.message
    old = ageist.audit.weak[0]
    assert (old.right.value, old.coverage.value, old.peer_right.value) == pytest.approx((3 / 32, 3 / 32, 1), abs=1e-4)


def test_a_subgroup_is_not_weak_beside_a_few_lucky_others(trained):
    truth = np.arange(32) % 2
    sites = np.where(np.arange(32) < 22, "x", "y")
    said = np.where(np.arange(32) < 12, 1, truth)  # 5 of 11 healthy people are right at x, and 5 of 5 at y
    assert audited(trained, splits_of(truth), decisions_of(said), column("site", sites)).audit.weak == []


def test_the_decision_among_peers_is_scored_where_there_is_one(ageist):
    assert ageist.peer_recordings == ageist.recordings - 10
    assert ageist.peer_metrics["uar"].value == 1 > ageist.metrics["uar"].value


@pytest.mark.parametrize(
    ("ages", "names"),
    [
        ([20, 29.5, 30, 49, 50, 80] * 5, ["18 to 29", "30 to 49", "50 and over"]),
        ([17] + [20, 40, 60] * 9, ["12 to 29", "30 to 49", "50 and over"]),
        ([45] + [55, 60, 70, 80] * 6, ["under 60", "60 to 69", "70 and over"]),
    ],
    ids=["adults", "one minor", "all old"],
)
def test_age_bands(ages, names):
    found = [band.name for band in shown_bands(column("age", np.array(ages, dtype=float)), np.arange(len(ages)))]
    assert found == names


def test_a_cue_that_few_speakers_cannot_rule_out_is_inconclusive(trained):
    truth = np.arange(64) % 2
    sexes = np.where(truth ^ (np.arange(64) < 26), "f", "m")
    study = audited(trained, splits_of(truth), decisions_of(truth ^ (np.arange(64) >= 44)), column("sex", sexes))
    assert study.audit.verdict == "inconclusive"
    assert "inconclusive" in tell_study(study).verdict and "no shortcut" not in tell_study(study).verdict


@pytest.mark.parametrize(("low", "hears_more"), [(0.503, False), (0.67, True)])
def test_hearing_more_takes_a_matched_interval_clear_of_chance(ageist, low, hears_more):
    held = Matched(on=("age",), auc=Estimate(value=0.7, low=low, high=0.81), unmatched=0.9, recordings=50)
    shortcuts = [each.model_copy(update={"held_fixed": held}) for each in ageist.audit.confounds]
    found = ageist.audit.model_copy(update={"matched": held, "shortcuts": shortcuts})
    verdict = tell_study(ageist.model_copy(update={"audit": found})).verdict
    assert ("hears more than that" in verdict, "inconclusive" in verdict) == (hears_more, not hears_more)


@pytest.mark.parametrize("strays", [[0], [0, 1]], ids=["one control", "one of each"])
def test_matches_that_hang_on_one_speaker_compare_nothing(strays):
    truth = np.arange(40) % 2
    sites = np.where(truth ^ np.isin(np.arange(40), strays), "clinic", "home")
    assert matched(splits_of(truth), np.eye(2)[truth], [column("site", sites)]) is None


def test_a_site_for_each_class_is_not_weighted_away(trained):
    truth = np.arange(80) % 2
    own = column("site", np.char.add(truth.astype(str), (np.arange(80) // 8).astype(str)))
    shared = column("room", np.where(truth ^ (np.arange(80) < 16), "a", "b"))
    splits = splits_of(truth)
    assert unbalanced_cues(splits, [own]) == [own]
    assert unbalanced_cues(splits, [shared]) == []
    contenders = compare(splits, dict.fromkeys(("unbalanced", "balanced"), Repeats([decisions_of(truth)])), [own])
    balance = Balance(columns=["site"], unbalanced=["site"], contenders=contenders)
    told = tell_study(trained.model_copy(update={"balance": balance}))
    assert "weighted away" not in told.balance and "balanced site" not in told.methods


@pytest.mark.parametrize(("unfamiliar", "warned"), [(1, []), (20, ["test-unfamiliar"])])
def test_an_unfamiliar_test_corpus_is_warned_of(trained, unfamiliar, warned):
    splits = splits_of(np.arange(20) % 2)
    decisions = replace(decisions_of(splits.truth), unfamiliar=np.arange(20) < unfamiliar)
    scores = score(TWO, splits.truth, decisions, splits.groups, splits.resamples)
    assert [each.code for each in ScoresOnTest(**dict(scores), corpus=trained.corpus).notices] == warned


def test_confounds_are_shown_as_one_warning():
    notices = [Notice(code=code, message=f"{code}.") for code in ("chance", "confound:a", "confound:b", "fragile")]
    assert [each.message for each in folded(notices)] == ["chance.", "confound:a. confound:b.", "fragile."]


def test_a_map_that_deletes_worse_than_a_random_one_has_not_beaten_it():
    random = MapScores(deletion=0.5, insertion=0.5, perturbation=0, sufficiency=0, infidelity=None)
    tested = Faithfulness.of(replace(random, deletion=0.55, insertion=0.9), random, random)
    assert "did not clearly beat a random map" in tell_faithfulness(tested, "this map")


def test_the_card_holds_its_study_and_names_nobody(trained):
    text = (trained.model / "card.json").read_text("utf-8")
    study = json.loads(text)["study"]
    assert study["trained_on"][-1]["speakers"] == trained.speakers
    assert study["metrics"]["uar"] == trained.metrics["uar"].model_dump()
    assert [each["code"] for each in study["warnings"]] == [each.code for each in trained.warnings]
    assert not any(row["file"] in text or row["speaker"] in text for row in trained.predictions.rows)


@pytest.fixture(scope="module")
def ageist_model(trained, ageist, tmp_path_factory):
    folder = shutil.copytree(trained.model, tmp_path_factory.mktemp("ageist") / "model")
    card = Card.model_validate_json((folder / "card.json").read_bytes())
    findings = ageist.model_copy(update={"warnings": [*ageist.warnings, Notice(code="fragile", message="It flips.")]})
    (folder / "card.json").write_text(with_study(card, findings).model_dump_json(), "utf-8")
    return folder


@pytest.mark.parametrize(("age", "told"), [(70, ["50 and over"]), (40, []), (None, ["50 and over", "18 to 29"])])
def test_predict_repeats_what_concerns_this_person(ageist_model, corpus, age, told):
    result = hearwhy.predict(ageist_model, read_rows(corpus / "manifest.csv")[0]["file"], age=age)
    messages = " ".join(each.message for each in result.warnings)
    assert [name for name in ("50 and over", "18 to 29") if name in messages] == told
    assert ("50 and over" in result[0].reason) == (age == 70)
    assert "fragile" in codes(result)


def test_each_row_of_a_manifest_is_told_of_its_own_band(ageist_model, corpus, tmp_path):
    young, old = read_rows(corpus / "manifest.csv")[:2]
    manifest = write_rows(tmp_path / "manifest.csv", [young | {"age": 20}, old | {"age": 70}])
    warnings = [each for each in hearwhy.predict(ageist_model, manifest).warnings if each.code == "subgroup:age"]
    assert [each.files for each in warnings] == [(old["file"],), (young["file"],)]


def test_assess_tells_an_old_person_of_the_old_alone(ageist_model, corpus):
    file = read_rows(corpus / "manifest.csv")[0]["file"]
    result = hearwhy.assess(file, model=ageist_model, task="speech", age=70, sex="f")
    assert "29 of 32" in result.page and "18 to 29" not in result.page
    assert "often wrong about some people like you" in result.narrative.severity
    assert f"trained on {result.decision.study.people.speakers} speakers" in result.page
