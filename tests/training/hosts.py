"""What test_devices.py runs as processes of their own, on four CPU devices or as one of two hosts."""

import dataclasses
import functools
import json
import sys
import time
from pathlib import Path
from unittest import mock

import jax
import numpy as np
import pytest
from jax.experimental import multihost_utils

from hintjax.api import fit
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.errors import InputError
from hintjax.model.batching.batches import TrainingBatches
from hintjax.training import step
from hintjax.training.compute import devices, sharing
from hintjax.training.compute.process import join_hosts, start_jax
from tests.models import NO_NOISE, documents_of, random_documents, random_model
from tests.reviews import make_reviews, rows_of

ROWS = rows_of([*make_reviews(10, seed=5)[0], ""])


def gradients(shares, own=None):
    """Without noise, of a full batch and of a batch of one document."""
    model = random_model(None, **NO_NOISE)
    settings = model.family.step_settings
    batches = TrainingBatches(documents_of(random_documents(11)), np.arange(11) % 3, 10, 0, shares)
    fixed = step.Fixed(model.variables["constants"], np.float32([1, 2, 0.5]), jax.random.PRNGKey(0))
    arguments = devices.to_host((step.initial_state(model.variables, settings), fixed))
    compute = jax.pmap(
        functools.partial(step.gradients, settings), devices.AXIS, in_axes=(None, None, 0), out_axes=None
    )
    found = {}
    for number in range(2):
        batch = batches.batch(number, own)
        grads, batch_stats, terms = devices.to_host(compute(*arguments, batch))
        table = np.zeros_like(model.variables["params"]["vectors"])
        np.add.at(table, batch.words[0], grads["vectors"])
        results = {"grads": {**grads, "vectors": table}, "batch_stats": batch_stats, "terms": terms}
        found |= {f"{number}{jax.tree_util.keystr(path)}": leaf for path, leaf in jax.tree.leaves_with_path(results)}
    return found


def on_four_devices(out, *command):
    start_jax(4)
    for shares in (3, 4):
        np.savez(Path(out, f"{shares}.npz"), **gradients(shares))
    assert main(command) == 0
    records = [record for _, record in open_model(Path(out, "run")).explain(ROWS)]
    Path(out, "explained.json").write_text(json.dumps(records))


def as_a_host(out, coordinator, host, *command):
    start_jax(1)
    with (
        mock.patch.object(multihost_utils, "process_allgather", wraps=multihost_utils.process_allgather) as of_hosts,
        mock.patch.object(jax, "pmap", wraps=jax.pmap) as of_devices,
    ):
        join_hosts(coordinator, 2, int(host), False)
    assert of_hosts.called and of_devices.called, (
        "hosts must connect before they read, which takes each a time of its own"
    )
    np.savez(Path(out, f"host{host}.npz"), **gradients(2, devices.own_devices()))
    share_rows(Path(out))
    with mock.patch.object(fit, "analyse", functools.partial(when_alone, Path(out), fit.analyse)):
        assert main(command) == 0


def when_alone(out, analyse, *arguments):
    """Goes on to the topics and the report only once the other host's process has ended."""
    while not (out / "other host has ended").exists():
        time.sleep(0.02)
    return analyse(*arguments)


@mock.patch.object(sharing, "_ROUND_CHARACTERS", 400)
def share_rows(out):
    work, seen = open_model(out / "run").explain, []

    def counted(rows):
        seen.extend(rows)
        return work(rows)

    def refusing(rows):
        if not devices.is_writer():
            raise InputError("Row 2 is too long.")
        return work(rows)

    with staying(), sharing.shared_among_hosts(counted, ROWS) as results:
        assert (results is None) != devices.is_writer()
        if results:
            (out / "explained.json").write_text(json.dumps([record for _, record in results]))
    assert 0 < len(seen) < len(ROWS)
    other_rows = [dataclasses.replace(row, text=f"{row.text} {jax.process_index()}") for row in ROWS]
    for function, rows, message in ((refusing, ROWS, "Row 2 is too long"), (work, other_rows, "different rows")):
        with staying(), pytest.raises(InputError, match=message), sharing.shared_among_hosts(function, rows) as results:
            list(results)


def staying():
    """Hosts cannot join again once they have parted, so `sharing` only thinks that they have."""
    leave = mock.Mock()
    return mock.patch.multiple(sharing, leave_hosts=leave, host_count=lambda: 1 if leave.called else 2)


if __name__ == "__main__":
    {"devices": on_four_devices, "host": as_a_host}[sys.argv[1]](*sys.argv[2:])
