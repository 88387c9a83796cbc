"""Tables and figures for a paper."""

import json
import re
from xml.etree import ElementTree

import pytest
from support import read_json, read_rows

import hearwhy
from hearwhy.report.paper.files import paper_of
from hearwhy.report.paper.table import PaperTable
from hearwhy.results.records import Estimate


def test_a_study_is_exported_at_a_columns_width(run, trained, tmp_path):
    assert run("export", trained.folder, "--out", tmp_path, "--width", "90")[0] == 0
    figures = {each.stem for each in tmp_path.glob("figures/*.pdf")}
    assert figures == {each.stem for each in tmp_path.glob("figures/*.svg")}
    assert figures >= {"confusion", "roc", "precision-recall", "reliability", "audit", "stress", "reasons", "relevance"}
    for name in figures:
        pdf = (tmp_path / "figures" / f"{name}.pdf").read_bytes()
        assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(90 / 25.4 * 72)
        assert b"/Type3" not in pdf and ElementTree.parse(tmp_path / "figures" / f"{name}.svg")
    uar = trained.metrics["uar"]
    first = read_rows(tmp_path / "tables" / "metrics.csv")[0]
    assert (first["metric"], float(first["value"]), float(first["value_low"])) == ("UAR", uar.value, uar.low)
    assert f"UAR & {uar.value:.3f} ({uar.low:.3f}, {uar.high:.3f})" in (tmp_path / "tables" / "metrics.tex").read_text()
    assert set(trained.tables()) == {each.stem for each in tmp_path.glob("tables/*.tex")}
    assert trained.to_frame().set_index("metric").loc["uar"].to_dict() == dict(uar)
    assert not any(b"person0" in each.read_bytes() for each in tmp_path.rglob("*.*"))


def test_a_users_text_is_no_latex_and_estimates_take_three_columns():
    rows = [{"name": r"[a_b] 5% \input{x}", "uar": Estimate(value=-0.5, low=-1, high=0.25)}, {"name": "c", "n": 3}]
    table = PaperTable("my table", "R&D", {"name": "Name", "uar": "Δ", "empty": "Gone", "n": "N"}, rows)
    latex = table.latex()
    assert r"{[}a\_b] 5\% \textbackslash{}input\{x\} & $-$0.500 ($-$1.000, 0.250) & -- \\" in latex
    assert r"\caption{R\&D}" in latex and "{tabular}{lrr}" in latex and "Gone" not in latex
    assert table.plain_rows()[1] == {"name": "c", "uar": None, "uar_low": None, "uar_high": None, "n": 3}


def test_a_small_class_has_no_figure_of_its_own(trained):
    small = trained.model_copy(update={"per_class": trained.per_class[:1]})
    paper = paper_of(small, {})
    assert [row["metric"] for row in paper.tables[0].rows] == ["UAR", "ROC area"]
    assert not {"confusion", "classes", "roc", "reliability"} & {each.name for each in (*paper.tables, *paper.figures)}


def test_the_first_releases_results_are_exported_but_not_run_again(trained, tmp_path, monkeypatch):
    stored = read_json(trained.folder / "results.json")
    for key in ("peer_metrics", "peer_recordings", "shows_peers", "peers_by", "call", "protocol", "reasons"):
        del stored[key]
    del stored["audit"]["verdict"], stored["audit"]["subgroups"][0]["results"], stored["stress"][0]["speakers"]
    (tmp_path / "results.json").write_text(json.dumps(stored))
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    assert {"metrics", "audit", "confusion"} <= set(hearwhy.export(tmp_path, tmp_path / "paper").tables)
    with pytest.raises(hearwhy.InputError, match="does not record its call"):
        hearwhy.rerun(tmp_path, tmp_path / "again")
    (tmp_path / "results.json").write_text('{"format": 1}')
    with pytest.raises(hearwhy.InputError, match="not the results of a study"):
        hearwhy.export(tmp_path, tmp_path / "other")
