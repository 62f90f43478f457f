"""A pytest plugin that checks the shapes and dtypes which the source's annotations state, in each test's first calls.

Whether an array is NumPy's or JAX's is not checked: the modules take either.
"""

import collections
import functools
import inspect
import types
import typing

import jaxtyping

PACKAGES = (
    *("analysis", "api.audit", "api.scoring", "data.targets", "encoders", "families", "model", "research"),
    *("text.documents", "text.pieces", "text.ragged", "training"),
)
_CHECKED_CALLS = 20  # of a function in one test. Those in loops are called by the ten thousand
calls = collections.Counter()


@functools.cache
def _test_of(annotation):
    """None for an annotation that states no shape."""
    if inspect.isclass(annotation) and issubclass(annotation, jaxtyping.AbstractArray):
        either = annotation.dtype[typing.Any, annotation.dim_str]
        return lambda value: not hasattr(value, "shape") or isinstance(value, either)
    origin = typing.get_origin(annotation)
    if origin not in (tuple, typing.Union, types.UnionType):
        return None
    parts = [part for part in typing.get_args(annotation) if part is not type(None)]
    tests = list(map(_test_of, parts))
    if origin is tuple and any(tests) and ... not in parts:
        return lambda values: all(test(value) for test, value in zip(tests, values, strict=True) if test)
    if origin is not tuple and all(tests):
        return lambda value: value is None or any(test(value) for test in tests)
    return None


def check(function):
    """jaxtyping calls it within a scope in which one axis's name has one size."""
    tests = {name: test for name, stated in function.__annotations__.items() if (test := _test_of(stated))}
    if not tests:
        return function
    signature = inspect.signature(function)

    def verify(name, value):
        if name in tests and not tests[name](value):
            found = getattr(value, "dtype", ""), getattr(value, "shape", type(value))
            raise TypeError(f"{name} of {function.__qualname__} is {found}, not {function.__annotations__[name]}")

    @functools.wraps(function)
    def checked(*arguments, **options):
        calls[function] += 1
        if calls[function] > _CHECKED_CALLS:
            return function(*arguments, **options)
        for name, value in signature.bind(*arguments, **options).arguments.items():
            verify(name, value)
        result = function(*arguments, **options)
        verify("return", result)
        return result

    return checked


jaxtyping.install_import_hook([f"hintjax.{name}" for name in PACKAGES], "tests.shapes.check")
