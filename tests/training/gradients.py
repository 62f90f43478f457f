"""Saves the noiseless gradients of a full batch and of a one-document batch. Run as a process by test_devices.py."""

import functools
import sys

import jax
import numpy as np

from hintjax.compute.process import join_hosts, start_jax


def main(out, variant, cpu_devices, coordinator=None, host_id=None):
    start_jax(int(cpu_devices))
    if coordinator:
        join_hosts(coordinator, 2, int(host_id), False)
    from hintjax.batching.batches import TrainingBatches
    from hintjax.compute import devices
    from hintjax.training import step
    from tests.models import NO_NOISE, documents_of, random_documents, random_model

    model = random_model(variant or None, **NO_NOISE)
    settings = model.family.step_settings
    batches = TrainingBatches(documents_of(random_documents(11)), np.arange(11) % 3, 10, 0, jax.device_count())
    fixed = step.Fixed(model.variables["constants"], np.float32([1, 2, 0.5]), jax.random.PRNGKey(0))
    state = step.initial_state(model.variables, settings)
    compute = jax.pmap(
        functools.partial(step.gradients, settings), devices.AXIS, in_axes=(None, None, 0), out_axes=None
    )
    found = {}
    for number in range(2):
        batch = batches.batch(number, devices.own_devices())
        grads, batch_stats, terms = devices.to_host(compute(*devices.to_host((state, fixed)), batch))
        table = np.zeros_like(model.variables["params"]["vectors"])
        np.add.at(table, batch.words[0], grads["vectors"])
        results = {"grads": {**grads, "vectors": table}, "batch_stats": batch_stats, "terms": terms}
        found |= {f"{number}{jax.tree_util.keystr(path)}": leaf for path, leaf in jax.tree.leaves_with_path(results)}
    np.savez(out, **found)


if __name__ == "__main__":
    main(*sys.argv[1:])
