"""How near two results must be, on the platform that the tests run on."""

import chex
import jax
import optax


def assert_same_run(found, expected):
    """Bit for bit on a CPU. An accelerator adds up scattered values in no fixed order, and Adam magnifies that."""
    if jax.default_backend() == "cpu":
        chex.assert_trees_all_equal(found, expected)
    else:
        apart = optax.tree.norm(optax.tree.sub(*(optax.tree.cast(tree, "float32") for tree in (found, expected))))
        assert apart <= 0.02 * optax.tree.norm(optax.tree.cast(expected, "float32"))
