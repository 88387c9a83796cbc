import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import read_rows

import hearwhy
from hearwhy.experiment import dataset
from hearwhy.model.cache import ArrayCache, content_key
from hearwhy.model.cache_space import cache_folder, keep_within_limit


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HEARWHY_CACHE", str(tmp_path / "cache"))


def filled(name, used_at=None):
    store = ArrayCache(cache_folder("features") / content_key(name))
    store.write("a", np.zeros(125_000))
    if used_at:
        os.utime(store.folder, (used_at, used_at))
    return store


def test_the_longest_unused_goes_first_and_what_is_in_use_stays(monkeypatch):
    oldest, read, old, fresh = filled("a", 1), filled("b", 2), filled("c", 3), filled("d")
    read.read("a")
    for limit, kept in (("0.0035", [read, old, fresh]), ("0", [read, fresh])):
        monkeypatch.setenv("HEARWHY_CACHE_GB", limit)
        keep_within_limit()
        assert [each for each in (oldest, read, old, fresh) if each.folder.exists()] == kept


def test_clearing_leaves_other_files_alone(run):
    filled("a")
    (own := cache_folder("features") / "notes").mkdir()
    assert hearwhy.cache().size_gb == pytest.approx(0.001, rel=0.01)
    assert "0.00 GB" in run("cache", "--clear")[1] and list(own.parent.iterdir()) == [own]


def test_writers_at_once_leave_whole_arrays():
    store = filled("shared")

    def write_and_read(number):
        store.write("a", np.full(125_000, number))
        return len(set(store.read("a")))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, range(40))) == {1}


def test_an_interrupted_study_goes_on_from_what_it_finished(corpus, trained, tmp_path, monkeypatch):
    blocks, embedded = [], dataset._embedded

    def stopped_once(network, front_end, block):
        blocks.append([sound.content_key for sound, _ in block])
        if len(blocks) == 3:
            raise KeyboardInterrupt
        return embedded(network, front_end, block)

    monkeypatch.setattr(dataset, "batch_frames", lambda _: 2000)
    monkeypatch.setattr(dataset, "_embedded", stopped_once)
    with pytest.raises(KeyboardInterrupt):
        hearwhy.study(corpus, tmp_path / "study", audit=False, jobs=1, reasons=False)
    assert not (tmp_path / "study" / "results.json").exists()
    hearwhy.study(corpus, tmp_path / "study", audit=False, jobs=1, reasons=False)
    assert blocks[3] == blocks[2]
    said, whole = (read_rows(each / "predictions.csv") for each in (tmp_path / "study", trained.folder))
    assert [each["prediction"] for each in said] == [each["prediction"] for each in whole]
    shutil.rmtree(cache_folder())
    assert hearwhy.predict(tmp_path / "study", corpus / "person001_0.wav")[0].prediction == "hoarse"


def test_a_write_that_fails_leaves_nothing_behind():
    store = filled("a")
    (store.folder / "b.npy").mkdir()
    assert not store.write("b", np.zeros(3))
    assert sorted(each.name for each in store.folder.iterdir()) == ["a.npy", "b.npy"]
