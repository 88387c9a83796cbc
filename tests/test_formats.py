"""What earlier releases stored, from simulated voices, still opens whole. The fixtures are never remade."""

import shutil
from pathlib import Path

import pytest
from clinic_app import running
from support import read_json

import hearwhy
from hearwhy.assessment.stored import read_assessment

FIRST = Path(__file__).with_name("fixtures") / "format-1"


@pytest.mark.parametrize(("name", "chance"), [("measures", 0.895), ("cnn", 0.824), ("default", 0.755)])
def test_a_model_decides_as_it_did(name, chance, tmp_path):
    (row,) = hearwhy.predict(FIRST / name, FIRST / "take.flac").rows
    assert row["p_hoarse"] == pytest.approx(chance, abs=0.002) and row["trained_on"] is False
    assert hearwhy.explain(FIRST / name, FIRST / "take.flac", tmp_path).explanations[0].target == "hoarse"


def test_an_assessment_keeps_all_that_it_held():
    def holds(now, then):
        if isinstance(then, dict):
            return all(holds(now[key], each) for key, each in then.items())
        return (
            len(now) == len(then) and all(map(holds, now, then, strict=False))
            if isinstance(then, list)
            else now == then
        )

    opened = read_assessment(FIRST / "assessment")
    assert holds(opened.model_dump(mode="json"), read_json(FIRST / "assessment" / "findings.json"))
    later = hearwhy.assess(FIRST / "take.flac", task="speech", language="en", person="simulated-01", date="2026-02-05")
    series = hearwhy.progress([opened, later]).series
    assert [len(each.points) for each in series if each.name == "speech_rate_per_s"] == [2]
    assert [each.is_earlier_method for each in series if each.name == "cpps_db"] == [True, False]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for name in ("clinic", "corrected-clinic"):
        shutil.copytree(FIRST / name, folder / "data", dirs_exist_ok=True)
    with running(folder / "data", HF_HUB_CACHE=folder / "no-models") as app:
        yield app


def visit_in(name):
    (visit,) = FIRST.glob(f"{name}/people/*/*.json")
    return f"people/{visit.parent.name}/visits/{visit.stem}"


def test_the_clinics_data_opens(clinic):
    assert "simulated-01" in clinic.text("") and "cpps_db" in clinic.text(f"{visit_in('clinic')}/measures.csv")


def test_stored_corrections_hold_and_can_be_undone_and_their_archive_imported(clinic, tmp_path):
    visit = visit_in("corrected-clinic")
    train, naming, story, unfit = rows = clinic.rows(f"{visit}/measures.csv")
    assert (train["ddk_syllables"], train["ddk_rate_per_s"]) == ("10", "5.1447")
    assert (naming["correct"], story["words"], unfit["quality"]) == ("true", "3", "wrong-task")
    report = clinic.text(f"{visit}/findings")
    assert "Tired today." in report and "0026-01-05" in report and "Put back, and counted" in report
    assert "Use again" in clinic.text(f"{visit}/list")

    take = f"{visit}/takes/450b1c2a5b1231ed"
    clinic.client.post(f"{take}/undo", json={"id": f"{1:016x}"})
    assert clinic.rows(f"{visit}/measures.csv")[0]["ddk_syllables"] == "15"

    # Its archive was a copy of the person's files.
    clinic.client.delete(visit.partition("/visits")[0])
    packed = Path(shutil.make_archive(tmp_path / "old", "zip", FIRST / "corrected-clinic" / "people"))
    person = clinic.client.post("archives", content=packed.read_bytes()).json()["go"].split("/", 2)[2]
    assert clinic.rows(f"{person}/visits/{visit.rpartition('/')[2]}/measures.csv") == rows
