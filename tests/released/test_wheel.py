import os
import shutil
import subprocess
import sys
from pathlib import Path

import hintjax

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_every_file_and_trains_outside_the_checkout(reviews, tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    wheel = tmp_path / f"hintjax-{hintjax.__version__}-py3-none-any.whl"
    subprocess.run([*pip, "install", "--no-deps", "--no-compile", "--target", site, wheel], check=True)

    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*") if path.suffix != ".pyc"}

    presets = {"presets" / path for path in files(ROOT / "configs")}
    assert files(site / "hintjax") == files(ROOT / "hintjax") | presets

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True)

    assert run(sys.executable, "-c", "import hintjax; print(hintjax.__file__)").stdout.startswith(str(site))
    shutil.copy(reviews, tmp_path)
    run(site / "bin" / "hintjax", "train", "--config=yelp", "--data=reviews.jsonl", "--config.model.name=linear")
    (workdir,) = (tmp_path / "runs").iterdir()
    assert "<script" in (workdir / "report.html").read_text()
    said = run(site / "bin" / "hintjax", "predict", f"--workdir={workdir}", "--text=The waiter was awful.").stdout
    assert '"label": "neg"' in said or '"label":"neg"' in said
