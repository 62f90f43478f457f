"""An analyst's commands on Windows, with a check of what each gives. The reviews are model-written and model-labelled.

The table lies on another drive than the workdir if this is run from one, as it is under Wine.
"""

import csv
import io
import itertools
import json
import math
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import openpyxl
import pptx

SUBJECTS = ("The café's crème brûlée", "Our waiter at the Łódź branch", "The room by the 北京 hall")
PLACES = ("on Monday", "last week", "at Easter", "this time", "as usual")
VERDICTS = {"good": ("wonderful", "excellent 👍"), "bad": ("awful", "a disgrace")}
NAME = "Żurek & 评论"


def write_reviews(path: Path, labels: dict[str, str]) -> list[str]:
    """Writes 60 rows as Excel's "CSV UTF-8" does, with `labels` for the verdicts, and returns their texts."""
    rows = [
        (f"{subject} was {word} {place}.", labels[verdict])
        for subject, place, verdict in itertools.product(SUBJECTS, PLACES, VERDICTS)
        for word in VERDICTS[verdict]
    ]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return [text for text, _ in rows]


def hintjax(*arguments: str, status: int = 0) -> str:
    """Runs a command with its output in a pipe, and returns that."""
    print("> hintjax", *arguments, flush=True)
    command = [sys.executable, "-m", "hintjax", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    print(done.stdout, flush=True)
    assert done.returncode == status, done.returncode
    return done.stdout


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def check_train(table: Path, run: Path) -> None:
    assert f"Report: {run / 'report.html'}" in hintjax("train", f"--data={table}", f"--workdir={run}")
    assert json.loads(read(run / "config.json"))["recipe"] == "pretrained"
    assert "intfloat/e5-small-v2" in read(run / "encoders" / "encoders.json")
    assert read(run / "report.html").rstrip().endswith("</html>")


def check_explain(run: Path, good: str, bad: str) -> None:
    texts = ["The crème brûlée in 北京 was superb.", "The waiter in Łódź was terrible."]
    out = run.parent / "pourquoi é.jsonl"
    hintjax("explain", f"--workdir={run}", *(f"--text={text}" for text in texts), f"--out={out}")
    records = [json.loads(line) for line in read(out).splitlines()]
    assert [(record["text"], record["label"]) for record in records] == [(texts[0], good), (texts[1], bad)]
    for record in records:
        words = [word for sentence in record["sentences"] for word in sentence["words"]]
        total = record["base"][good] + sum(word["contribution"][good] for word in words)
        assert math.isclose(total, record["scores"][good], abs_tol=1e-3)


def check_edit(run: Path) -> None:
    topic = json.loads(read(run / "topics.json"))[0]["topic"]
    assert NAME in hintjax("edit", f"--workdir={run}", f"--rename={topic}={NAME}")
    assert NAME in [topic["name"] for topic in json.loads(read(run / "topics.json"))]


def check_workbook(run: Path, texts: list[str]) -> None:
    out = run.parent / "t.xlsx"
    hintjax("topics", f"--workdir={run}", f"--out={out}")
    cells = {cell for row in openpyxl.load_workbook(out)["Mentions"].values for cell in row}
    assert NAME in cells
    assert len(cells.intersection(texts)) > len(texts) / 2
    before = out.read_bytes()
    with out.open("rb"):  # as Excel holds it
        said = hintjax("topics", f"--workdir={run}", f"--out={out}", status=2)
    assert f"error: {out}: " in said and "close it" in said
    assert out.read_bytes() == before and not list(run.parent.glob("*.partial"))


def check_app(run: Path) -> None:
    """Adds a file in a process of its own, renames a topic, and downloads the slides."""
    command = [sys.executable, "-m", "hintjax", "app", f"--workdir={run}", "--no_browser"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8") as server:
        assert server.stdout
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        try:
            report = browser.open(server.stdout.readline().strip()).url

            def ask(path: str, body: str | None = None, kind: str = "application/json") -> bytes:
                return browser.open(
                    urllib.request.Request(report + path, body.encode() if body else None, {"Content-Type": kind})
                ).read()

            table = "text,label\r\nThe 北京 tram was awful today.,bad\r\nThe tram was wonderful today.,good\r\n"
            form = (
                f'--x\r\nContent-Disposition: form-data; name="file"; filename="mai é.csv"\r\n\r\n{table}\r\n--x--\r\n'
            )
            ask("rows", form, "multipart/form-data; boundary=x")
            while json.loads(ask("status"))["state"] in ("starting", "running"):
                time.sleep(1)
            assert "Added 2 rows" in ask("").decode()
            version = json.loads(ask("clauses"))["version"]
            assert "Renamed" in ask("edit", json.dumps({"rename": [[1, "Second"]], "version": version})).decode()
            assert len(pptx.Presentation(io.BytesIO(ask("download?kind=deck"))).slides) >= 4
            while not (run / "report.html").exists():
                time.sleep(1)
        finally:
            server.kill()
    print("The app works.", flush=True)


def check_overwrite(table: Path, run: Path) -> None:
    write_reviews(table, {"good": "très bien", "bad": "差"})
    assert "差" in hintjax("train", f"--data={table}", f"--workdir={run}", "--overwrite")
    assert NAME in read(run / "topics.json")
    assert not [*run.glob(".hintjax-*"), *run.rglob("*.kept-*")]
    check_explain(run, "très bien", "差")


def main() -> None:
    assert sys.platform == "win32"
    sys.stdout.reconfigure(encoding="utf-8")
    Path("runs").mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="Mes données 评论 ", dir="runs") as here,
        tempfile.TemporaryDirectory(prefix="Mes résultats 评论 ") as there,
    ):
        table, run = Path(here, "avis d'été.csv"), Path(there, "run é").resolve()
        texts = write_reviews(table, {"good": "good", "bad": "bad"})
        check_train(table, run)
        check_explain(run, "good", "bad")
        check_edit(run)
        check_workbook(run, texts)
        check_app(run)
        check_overwrite(table, run)
    print("All passed.")


if __name__ == "__main__":
    main()
