"""No input, no edit and no stranger's folder is lost, and a killed run leaves nothing for good."""

import inspect
import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import openpyxl
import pytest
from support import phrase, read_rows, save, write_rows

import hearwhy
from hearwhy.experiment import flow
from hearwhy.results.output import RECORD, output_folder
from hearwhy.results.tables import write_table
from hearwhy.web.store import Store

FIRST = Path(__file__).with_name("fixtures") / "format-1"
TAKE = FIRST / "take.flac"
MODEL = FIRST / "cnn"


def write(out, files, **options):
    with output_folder(out, "study", files, overwrite=True, **options) as stage:
        for name, text in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)


def rate(out, **options):
    item = {"item": 1, "file": "visit"}
    key = write_rows(out.with_name("key.csv"), [item | {"configuration": "all"}])
    return hearwhy.ratings(write_rows(out.with_name("sheet.csv"), [item | {"fidelity": 4}]), key, out, **options)


@pytest.fixture(params=["predict", "measure", "ratings"])
def table_command(request):
    return {
        "predict": lambda out, **options: hearwhy.predict(MODEL, TAKE, out, **options),
        "measure": lambda out, **options: hearwhy.measure(TAKE, out, task="speech", **options),
        "ratings": rate,
    }[request.param]


def refuses(path, reason, action):
    before = path.read_bytes()
    with pytest.raises(hearwhy.InputError, match=reason):
        action()
    assert path.read_bytes() == before


def test_an_edited_table_is_not_replaced(table_command, tmp_path):
    out = tmp_path / "out.csv"
    table_command(out)
    table_command(out, overwrite=True)
    assert not list(tmp_path.glob("*.bak"))
    write_rows(out, [row | {"note": "mine"} for row in read_rows(out)])
    refuses(out, "changed after", lambda: table_command(out, overwrite=True))


def test_a_table_without_a_receipt_is_replaced_with_a_copy_kept_unless_it_has_added_columns(table_command, tmp_path):
    table_command(tmp_path / "first.csv")
    (row,) = read_rows(tmp_path / "first.csv")
    added = write_rows(tmp_path / "added.csv", [row | {"diagnosis": "mine"}])
    refuses(added, "did not write it", lambda: table_command(added, overwrite=True))
    edited = dict.fromkeys(row, "mine")
    out = write_rows(tmp_path / "out.csv", [edited])
    table_command(out, overwrite=True)
    assert read_rows(out) == [row] and read_rows(tmp_path / "out.csv.1.bak") == [edited]


def test_a_table_that_is_the_input_is_not_replaced(tmp_path):
    out = tmp_path / "out.csv"
    hearwhy.predict(MODEL, TAKE, out)
    os.link(out, tmp_path / "other-name.csv")
    for given in (out, [TAKE, tmp_path / "other-name.csv"]):
        refuses(out, "is an input", lambda given=given: hearwhy.predict(MODEL, given, out, overwrite=True))
    out = tmp_path / "measures.csv"
    hearwhy.measure(TAKE, out, task="speech")
    refuses(out, "is an input", lambda: hearwhy.measure(out, out, overwrite=True))


def test_the_previous_visit_is_not_replaced(tmp_path):
    about = {"task": "speech", "person": "P1", "estimates": False, "overwrite": True}
    first = hearwhy.assess(TAKE, tmp_path, date="2026-01-05", **about)
    for previous in (tmp_path, tmp_path / "findings.json", first):
        later = partial(hearwhy.assess, TAKE, tmp_path, date="2026-02-05", previous=previous, **about)
        refuses(tmp_path / "findings.json", "is an input", later)


def test_cleaned_sound_that_was_edited_is_not_replaced(tmp_path):
    out = tmp_path / "clean.wav"
    hearwhy.enhance(TAKE, out)
    out.write_bytes(out.read_bytes()[:-4] + b"\0\0\0\x3f")
    refuses(out, "changed after", lambda: hearwhy.enhance(TAKE, out, overwrite=True))


def test_a_filled_rating_sheet_is_not_blanked(tmp_path):
    references = write_rows(tmp_path / "references.csv", [{"file": FIRST / "assessment"}])
    sheet = tmp_path / "out" / "sheet.csv"
    for _ in range(2):
        hearwhy.evaluate(references, sheet.parent, overwrite=True)
    refuses(sheet, "is an input", lambda: hearwhy.evaluate(sheet, sheet.parent, overwrite=True))
    write_rows(sheet, [row | {"fidelity": 5} for row in read_rows(sheet)])
    refuses(sheet, "sheet.csv changed after", lambda: hearwhy.evaluate(references, sheet.parent, overwrite=True))


def test_corrected_chat_is_not_deleted(tmp_path):
    chat = tmp_path / "chat" / "talk.cha"
    with output_folder(tmp_path, "transcribe", [], overwrite=False) as stage:
        write_rows(stage / "chat" / "talk.cha", [{"heard": 1}])
    chat.write_text("corrected")
    refuses(chat, "talk.cha changed after", lambda: hearwhy.transcribe(TAKE, tmp_path, overwrite=True))


def test_a_file_edited_during_the_run_is_not_replaced(tmp_path):
    write(tmp_path, {"chat/a.cha": "heard"})
    with pytest.raises(hearwhy.InputError, match="changed after"), output_folder(tmp_path, "study", [], overwrite=True):
        (tmp_path / "chat" / "a.cha").write_text("corrected")
    assert (tmp_path / "chat" / "a.cha").read_text() == "corrected"


def test_a_folder_of_the_first_release_is_replaced_unless_a_file_is_newer_than_its_receipt(tmp_path):
    report = tmp_path / "report.html"
    report.write_text("old")
    (tmp_path / RECORD).write_text(json.dumps({"format": 1, "command": "study", "files": ["report.html"]}))
    noted = (tmp_path / RECORD).stat().st_mtime
    os.utime(report, (noted + 60, noted + 60))
    refuses(report, "changed after", lambda: write(tmp_path, {"report.html": "new"}))
    os.utime(report, (noted - 1, noted - 1))
    write(tmp_path, {"report.html": "new"})
    assert report.read_text() == "new"


def test_a_study_replaces_neither_its_corpus_nor_the_model_that_it_starts_from(tmp_path):
    write(tmp_path, {"predictions.csv": "file", "model/card.json": "{}"})
    for corpus, init in ((tmp_path / "predictions.csv", None), ("corpus", tmp_path), ("corpus", tmp_path / "model")):
        with pytest.raises(hearwhy.InputError, match="is an input"):
            hearwhy.study(corpus, tmp_path, recipe="attention-cnn", init=init, overwrite=True)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("private", {}),
        ("model", {}),
        ("private/cases.json", {}),
        ("skipped.csv", {}),
        ("test_predictions.csv", {"test": "other"}),
        ("speakers.csv", {"label": "transcript"}),
        ("cases.csv", {"recipe": ["default", "measures"]}),
        ("measures", {"recipe": ["default", "measures"]}),
    ],
)
def test_a_name_that_is_taken_stops_a_study_before_it_reads_its_corpus(name, options, tmp_path, monkeypatch):
    monkeypatch.setattr(flow, "read_corpora", lambda *_: pytest.fail("the study has started"))
    mine = write_rows(tmp_path / name, [{"mine": 1}])
    refuses(mine, f"holds {name}, which", lambda: hearwhy.study("corpus", tmp_path, overwrite=True, **options))


@pytest.mark.parametrize("name", ["chat", "chat/take.cha", "textgrids/take.TextGrid"])
def test_a_name_that_is_taken_stops_transcribe_before_it_opens_its_model(name, tmp_path):
    mine = write_rows(tmp_path / name, [{"mine": 1}])
    refuses(mine, f"holds {name}, which", lambda: hearwhy.transcribe(TAKE, tmp_path, model=tmp_path / "no-model"))


def test_the_next_run_removes_what_a_killed_one_left_and_spares_a_live_one(tmp_path):
    script = (
        "import pathlib, sys; from hearwhy.results.output import output_folder\n"
        "with output_folder(pathlib.Path(sys.argv[1]), 'study', [], overwrite=False) as stage:\n"
        "    (stage / 'fingerprints').write_text('private'); print(stage, flush=True); sys.stdin.read()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as other:
        fingerprints = Path(other.stdout.readline().strip(), "fingerprints")
        write(tmp_path, {"report.html": "first"})
        assert fingerprints.read_text() == "private"
        other.kill()
    (tmp_path / ".hearwhy-unfinished-of-the-first-release").mkdir()
    write(tmp_path, {"report.html": "second"})
    assert sorted(each.name for each in tmp_path.iterdir()) == [RECORD, "report.html"]


@pytest.mark.parametrize(
    "name", ["people/alice.jpg", "people/0123456789abcdef.json", "models/mine.pt", "pictures/a.png"]
)
def test_the_app_leaves_a_folder_that_is_not_its_own_as_it_is(name, tmp_path):
    write_rows(tmp_path / name, [{"mine": 1}])
    tmp_path.chmod(0o755)
    before = tmp_path.stat().st_mode, sorted(tmp_path.rglob("*"))
    with pytest.raises(hearwhy.InputError, match="holds other files"):
        Store(tmp_path).prepare()
    assert (tmp_path.stat().st_mode, sorted(tmp_path.rglob("*"))) == before


def test_the_app_opens_its_own_folder_with_a_users_notes_in_it(tmp_path):
    Store(tmp_path / "unused").prepare()
    for folder, people in ((tmp_path / "unused", 0), (shutil.copytree(FIRST / "clinic", tmp_path / "restored"), 1)):
        (folder / "notes.txt").write_text("mine")
        Store(folder).prepare()
        assert len(Store(folder).people.all()) == people


def test_a_table_is_written_as_its_suffix_says(table_command, tmp_path):
    (row,) = table_command(tmp_path / "out.xlsx").rows
    table_command(tmp_path / "out.xlsx", overwrite=True)
    header, cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert dict(zip(header, cells, strict=True)) == {name: None if cell == "" else cell for name, cell in row.items()}
    table_command(tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text("utf-8").splitlines()[0] == "\t".join(row)
    with pytest.raises(hearwhy.InputError, match=r"\.csv, \.tsv or \.xlsx"):
        table_command(tmp_path / "out.json")


def test_text_in_a_workbook_stays_text(tmp_path):
    texts = ["=1+1", "#N/A", "007", "bell\a", "M\udcfcller"]
    write_table(tmp_path / "out.xlsx", [{"=name": text} for text in texts])
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=name", "=1+1", "#N/A", "007", "bell\\x07", "M\\udcfcller"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_a_tilde_is_the_home_folder_in_inputs_and_outputs(tmp_path, monkeypatch):
    home = tmp_path / "home"
    shutil.copytree(MODEL, home / "run")
    save(home / "a.wav", phrase())
    save(tmp_path / "~take.wav", phrase())
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(home))
    monkeypatch.chdir(tmp_path)
    said = hearwhy.predict("~/run", [Path("~/a.wav"), "~take.wav"], out="~/out.csv")
    assert "refused" not in [each.status for each in said]
    assert hearwhy.progress([FIRST / "assessment"], Path("~/trend")).folder == home / "trend"
    assert len(read_rows(home / "out.csv")) == 2 and not (tmp_path / "~").exists()


def test_every_path_argument_expands_the_tilde():
    for command in set(hearwhy.__all__) - {"Embedder", "InputError", "__version__"}:
        function = getattr(hearwhy, command)
        annotations = {name: str(each.annotation) for name, each in inspect.signature(function).parameters.items()}
        paths = {name for name, text in annotations.items() if "PathLike" in text or "ModelSource" in text}
        assert paths == set(inspect.getclosurevars(function).nonlocals.get("names", ())), command


def test_each_recipes_name_stands_apart_from_its_text(run):
    lines = run("recipes")[1].splitlines()
    assert [line.split()[0] for line in lines] == list(hearwhy.recipes())
