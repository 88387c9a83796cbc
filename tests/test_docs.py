"""The tutorials' commands work, and the docs' links lead somewhere."""

import importlib
import inspect
import re
import runpy
import shlex
from pathlib import Path

import pytest
from support import codes, phrase

import hearwhy
from hearwhy.experiment import comparison_cases, cross_validation

ROOT = Path(__file__).parents[1]


def unexplained(context, recipe, measuring, model, fold_models, own, *, beats_chance):
    return cross_validation._Explained(model, fold_models)


@pytest.mark.usefixtures("one_example")
def test_the_tutorials_run_and_make_the_files_they_name(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(importlib.import_module("hearwhy.commands.demo"), "SPEAKERS", 20)
    monkeypatch.setattr("hearwhy.experiment.options.STRESSED", 5)
    monkeypatch.setattr("hearwhy.report.paper.figures.study_figures", lambda *_: ())  # each recipe's own take longest
    text = "".join((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("research.md", "clinic.md"))
    for program, arguments in dict.fromkeys(re.findall(r"(?m)^(hearwhy|cd) (.*)$", text.replace("\\\n", ""))):
        if program == "cd":
            monkeypatch.chdir(arguments)
            continue
        status, _, errors = run(*shlex.split(arguments))
        assert status == 0, f"{arguments}: {errors}"
    # The notebook's scores are compared with the command's, and its explanations would be the same again.
    monkeypatch.setattr(cross_validation, "_explained", unexplained)
    monkeypatch.setattr(comparison_cases, "case_examples", lambda *_: [])
    exec(re.search(r"(?s)```python\n(.*?)```", text)[1], {})
    files = re.findall(r"`([\w-]+/\S+\.(?:html|tex|pdf|txt))`", text)
    assert len(files) > 8 and [each for each in files if not Path(each).is_file()] == []
    table = Path("paper/tables/comparison.tex").read_text("utf-8")
    assert table == Path("notebook-paper/tables/comparison.tex").read_text("utf-8")
    assert (
        re.findall(r"(?m)^([\w-]+) & \d", table) == ["default", "measures", "clinic-measures"] and "Simulated" in table
    )
    for page in ("hearwhy-demo/report.html", "hearwhy-demo/assessment/patient.html", "trend/report.html"):
        assert "imulated" in Path(page).read_text(encoding="utf-8")
    assert "simulated" in codes(hearwhy.predict("hearwhy-demo/model", phrase()))


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.is_file(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)$", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_help_can_show_every_public_function():
    for name in hearwhy.__all__:
        public = getattr(hearwhy, name)
        if inspect.isfunction(public):
            assert inspect.signature(public).return_annotation is not inspect.Signature.empty


def test_the_python_reference_is_that_of_the_docstrings():
    script = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
    assert script["reference"]() == script["PAGE"].read_text(encoding="utf-8"), "Run `make reference`."
