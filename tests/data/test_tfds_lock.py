import concurrent.futures
import time
import types

from hintjax.data.datasets import tfds


def test_runs_that_start_together_prepare_a_data_set_once(tmp_path, monkeypatch):
    prepared, info = [], types.SimpleNamespace(splits=["train"])

    def builder(name):
        return types.SimpleNamespace(data_dir_root=tmp_path / "new", is_prepared=lambda: bool(prepared), info=info)

    def prepare(builder, name):
        time.sleep(0.1)
        prepared.append(name)

    monkeypatch.setattr(tfds, "_builder", builder)
    monkeypatch.setattr(tfds, "_prepare", prepare)
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        assert [list(readers) for readers in pool.map(tfds.tfds_readers, ["imdb_reviews"] * 3)] == [["train"]] * 3
    assert prepared == ["imdb_reviews"]
