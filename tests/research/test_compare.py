import base64
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from hintjax.cli import main
from hintjax.research.grids import grid, summary
from tests.reviews import LSTM

ROOT = Path(__file__).parents[2]
GRIDS = sorted((ROOT / "configs" / "grids").glob("*.py"))


@pytest.mark.parametrize("path", GRIDS, ids=lambda path: path.stem)
def test_every_cell_of_a_shipped_grid_has_a_valid_config(path, tmp_path):
    loaded = grid.load_grid(path.stem)
    for name in loaded.data:
        (tmp_path / name).mkdir()
    configs = [grid.cell_config(loaded, cell, tmp_path, []) for cell in grid.cells(loaded) if cell.seed == 0]
    assert len({config.to_json() for config in configs}) == len(loaded.data) * len(loaded.variants)


@pytest.mark.parametrize("name", ["long", "short", "departures"])
def test_the_kept_results_state_their_whole_config_and_are_recognised_with_or_without_it(name, tmp_path):
    loaded, folder = grid.load_grid(str(ROOT / "benchmarks" / "grids" / f"{name}.py")), ROOT / "benchmarks" / "results"
    kept = [cell for cell in grid.cells(loaded) if (folder / name / f"{cell.name}.json").exists()]
    assert len(kept) == len(list(folder.glob(f"{name}/*/*.json")))
    for cell in kept:
        (tmp_path / cell.data).mkdir(exist_ok=True)
        config, path = grid.cell_config(loaded, cell, tmp_path, []), folder / name / f"{cell.name}.json"
        result = json.loads(path.read_text())
        assert len(result.pop("config")) > 60
        (tmp_path / "old.json").write_text(json.dumps(result))
        assert grid.finished(path, config)
        assert grid.finished(tmp_path / "old.json", config)


def test_the_paired_test_averages_each_document_over_seeds():
    def runs(*lines):
        packed = [base64.b64encode(np.packbits(line).tobytes()) for line in lines]
        return [
            {"seed": n, "test_rows": "same", "test": {"documents": 4}, "right": one} for n, one in enumerate(packed)
        ]

    found = summary.paired_p(runs([1, 1, 1, 0], [1, 1, 0, 0]), runs([0, 1, 0, 0], [0, 0, 0, 0]))
    assert found == pytest.approx(stats.ttest_rel([1, 1, 0.5, 0], [0, 0.5, 0, 0]).pvalue)
    assert summary.paired_p(runs([1, 0, 1, 0]), runs([1, 0, 1, 0])) == 1


def test_a_grid_runs_resumes_and_writes_its_tables(reviews, tmp_path, capsys):
    settings = {
        "data": {"made up": {"source": str(reviews), **LSTM, "report.examples": 0}},
        "variants": {"Linear": {"model.name": "linear"}, "Barely trained": {"train.max_steps": 1}},
        "seeds": [0, 1],
        "faithfulness": True,
    }
    (tmp_path / "mine.py").write_text(f"def get_config():\n    return {settings}\n")
    command = ["compare", f"--config={tmp_path / 'mine.py'}", f"--workdir={tmp_path}"]
    assert main([*command, "--only=*/linear-*"]) == 0
    assert "| Linear | 100.00 ± 0.00 (2) |\n| Barely trained | not run |" in capsys.readouterr().out
    assert main([*command, "--only=*-0"]) == 0
    assert capsys.readouterr().err.count("Running") == 1
    found = json.loads((tmp_path / "mine.json").read_text())["results"]["made up"]
    assert found["Linear"]["comprehensiveness"]["mean"] > 0.1
    assert (found["Barely trained"]["seeds"], found["Linear"]["p"]) == ([0], None)
    assert 0 <= found["Barely trained"]["p"] <= 1
    result = json.loads((tmp_path / "made-up" / "barely-trained-0.json").read_text())
    assert (result["config"]["model.graph_layers"], result["settings"]["train.max_steps"]) == (1, 1)
    assert "model.graph_layers" not in result["settings"]
    assert result["seconds"] > 0
    assert "by class on made up" in (tmp_path / "mine.md").read_text()
    assert main([*command, "--config.model.topics=3"]) == 2
    assert "other settings (model.topics)" in capsys.readouterr().err
