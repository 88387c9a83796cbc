import os
import shutil
import sys

import pytest
from hypothesis import settings
from support import make_corpus, make_ddk_corpus

import hearwhy
from hearwhy.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
SLOWEST = ("test_real_recordings", "test_clinic", "test_cluster", "test_docs", "test_cams", "test_transcribe")


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left to finish one alone."""
    items.sort(key=lambda item: item.path.stem not in SLOWEST)


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cache")
        patch.setenv("HEARWHY_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session", autouse=True)
def one_pair_each():
    """A small corpus gets three pairs for each recording, which would take a tenth of the suite's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hearwhy.training.nuisance.MOST_PER_RECORDING", 1)
        yield


@pytest.fixture(scope="session", autouse=True)
def one_draw_of_folds():
    """Every study here is small, and would be repeated."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hearwhy.experiment.study_folds.USUAL_REPEATS", 1)
        yield


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    make_corpus(folder)
    return folder


@pytest.fixture(scope="session")
def ddk_rows(tmp_path_factory):
    return make_ddk_corpus(tmp_path_factory.mktemp("ddk"))


@pytest.fixture(scope="session")
def trained(corpus, tmp_path_factory):
    return hearwhy.study(corpus, tmp_path_factory.mktemp("study"), stress=12)


@pytest.fixture
def one_example(monkeypatch):
    """A study explains one recording. The usual sixteen take most of a small study's time."""
    from hearwhy.experiment import study_explanations

    sample_rows = study_explanations.sample_rows

    def first_only(*arguments):
        shown, _, right = sample_rows(*arguments)
        return shown[:1], [], right[:1]

    monkeypatch.setattr(study_explanations, "sample_rows", first_only)


@pytest.fixture
def lean(monkeypatch):
    """The options of a study that explains no recording by a map, for the tests of what comes before that."""
    from hearwhy.experiment import cross_validation
    from hearwhy.experiment.study_explanations import StudyExplanations

    monkeypatch.setattr(cross_validation, "explain_study", lambda *_: StudyExplanations(None, None, []))
    return {"audit": False, "reasons": False}


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs the command, and gives its exit status, output and error output."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["hearwhy", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run_command


@pytest.fixture(scope="session")
def chromium():
    """Starts a browser with these arguments."""
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield lambda *more: playwright.chromium.launch(executable_path=path, args=["--disable-quic", *more])


@pytest.fixture(scope="session")
def browser(chromium):
    return chromium()
