"""How long the app keeps a person waiting, in Chromium, on a workdir that `train` wrote.

python -m benchmarks.app WORKDIR

Each figure is the median of five tries, in seconds, from the click or the key until the page is drawn. The workdir is
copied, so it stays as it is. The figures replace results/app.json.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect, sync_playwright

from hintjax.files import write_json

RESULTS = Path(__file__).parent / "results" / "app.json"
_TRIES = 5
_DRAWN = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def timed(page: Page, act: Callable[[int], Any], ready: Callable[[int], Any] = lambda _: None) -> float:
    times = []
    for attempt in range(_TRIES):
        ready(attempt)
        page.evaluate(_DRAWN)
        start = time.perf_counter()
        act(attempt)
        page.evaluate(_DRAWN)
        times.append(time.perf_counter() - start)
    return round(statistics.median(times), 2)


def measure(page: Page) -> dict[str, float]:
    def typed(attempt: int) -> None:
        page.locator("#table input[type=checkbox]").first.check()
        page.fill("#names input", f"Name {attempt}")

    def renamed(attempt: int) -> None:
        page.keyboard.press("Enter")
        page.get_by_label(f"Edit Name {attempt}").wait_for()

    def followed(attempt: int) -> None:
        page.keyboard.press("Enter")
        expect(page.locator("#checked")).to_contain_text(str(_TRIES + attempt + 1), timeout=60_000)

    menu = page.locator("#filters select").last
    results = {"filter": timed(page, lambda attempt: menu.select_option(index=1 + attempt % 2))}
    menu.select_option(index=0)
    results["rename"] = timed(page, renamed, typed)
    page.get_by_role("link", name="Check clauses").click()
    results["next_clause"] = timed(page, lambda _: page.keyboard.press("Enter"))
    expect(page.locator("#saving")).to_have_text("All saved.", timeout=120_000)
    return results | {"figures_follow": timed(page, followed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workdir", type=Path)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        copy = shutil.copytree(parser.parse_args().workdir, Path(folder, "run"), ignore=shutil.ignore_patterns("cache"))
        command = [sys.executable, "-m", "hintjax", "app", f"--workdir={copy}", "--no_browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(server.stdout.readline().strip(), timeout=120_000)
                results = {"table": page.inner_text(".facts"), **measure(page)}
            finally:
                server.kill()
    write_json(RESULTS, results)
    print(results)


if __name__ == "__main__":
    main()
