"""What saving and pickling promise of every estimator."""

import dataclasses
import io
import pickle

import numpy as np
from scipy import sparse

from hintjax.api.read import open_model


def unpickled(estimator):
    """A copy, by way of a pickle that may name no module but `hintjax` itself."""

    class Strict(pickle.Unpickler):
        def find_class(self, module, name):
            assert module == "hintjax", f"The pickle names {module}.{name}."
            return super().find_class(module, name)

    copy = Strict(io.BytesIO(pickle.dumps(estimator))).load()
    assert type(copy) is type(estimator)
    return copy


def fields(analysis):
    def dense(pairs):
        return {name: value.toarray() if sparse.issparse(value) else value for name, value in pairs}

    return dataclasses.asdict(analysis, dict_factory=dense)


def assert_kept_whole(estimator, folder):
    """Saves it there. Every field of its analysis must come back, from the workdir and from a pickle."""
    estimator.save(folder)
    before = estimator._fitted
    for after in (open_model(folder), unpickled(estimator)._fitted):
        np.testing.assert_equal(fields(after.analysis), fields(before.analysis))
        np.testing.assert_equal(after.model.variables, before.model.variables)
