import logging
import queue
from logging.handlers import QueueHandler

import pytest

from hintjax import progress
from hintjax.progress import Bar, Stage


@pytest.fixture
def said(caplog, monkeypatch):
    """Returns a function that waits for the next line."""
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_LOOK_SECONDS", 0.01)
    lines = queue.Queue()
    monkeypatch.setattr(logging.getLogger("hintjax"), "handlers", [QueueHandler(lines)])
    caplog.set_level(logging.INFO, logger="hintjax")
    return lambda start: next(line for line in iter(lambda: lines.get(timeout=60).message, None) if start in line)


def test_a_stage_speaks_while_its_work_says_nothing_and_again_after_one_within_it(said):
    with Stage("Outer"):
        with Bar("Compiling", 10, "steps"):
            assert said("Compiling").endswith(" so far.")
        assert said("Outer").endswith(" so far.")
    assert not Stage._open


def test_a_bar_that_waits_for_a_slow_step_says_how_far_it_has_got(said):
    with Bar("Training", 10, "steps", at_most=True) as bar:
        bar.advance()
        bar.advance()
        for _ in range(2):
            assert said(" of ").startswith("Training: 2 of 10 steps, at most ")


def test_a_stages_time_leaves_out_those_within_it(caplog, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with caplog.at_level(logging.DEBUG, logger="hintjax"), Stage("Outer"):
        now[0] += 1
        with Stage("Inner"):
            now[0] += 2
    assert caplog.messages == ["Inner took 2.0 s.", "Outer took 1.0 s."]


def test_nothing_is_said_or_started_unless_the_logger_is_at_info(caplog):
    with caplog.at_level(logging.WARNING, logger="hintjax"), Stage("Quiet"):
        assert not Stage._open
    assert not caplog.messages
