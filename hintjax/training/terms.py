"""Checks on the loss terms, users' own among them: that they exist, are unchanged, and have finite gradients."""

import ast
import dataclasses
import functools
import hashlib
import inspect
import sysconfig
import textwrap
import types
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
import optax
from ml_collections import ConfigDict

from hintjax import __version__
from hintjax.errors import InputError
from hintjax.model.losses import TERMS
from hintjax.training.compute.devices import AXIS
from hintjax.training.step import BUILT_IN, Fixed, State, StepSettings, gradients

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def check_terms(config: ConfigDict) -> None:
    for name in config.loss:
        if name not in (*TERMS, "mask"):
            raise InputError(
                f"loss.{name} names no loss term. There are {', '.join(TERMS)}; add one with @hintjax.model.loss_term."
            )
    if not any(config.loss.values()):
        raise InputError("Every loss weight is zero, so there is nothing to train.")


def term_at_fault(settings: StepSettings, state: State, fixed: Fixed, batch: Any) -> str | None:
    """The first term whose gradient is not finite, with users' own first. Every host must call it."""

    def length(alone: StepSettings, state: State, fixed: Fixed, batch: Any) -> jax.Array:
        return optax.tree.norm(gradients(alone, state, fixed, batch)[0])

    for term in sorted(settings.terms, key=lambda term: term[0] in BUILT_IN):
        of_term = functools.partial(length, dataclasses.replace(settings, terms=(term,)))
        if not np.isfinite(jax.pmap(of_term, AXIS, in_axes=(None, None, 0), out_axes=None)(state, fixed, batch)):
            return term[0]
    return None


def term_fingerprints(config: ConfigDict) -> dict[str, str]:
    """A digest of each weighted term's code. Those of hintjax's own terms are compared within one release."""
    found = {}
    for name, weight in config.loss.items():
        if weight and name in TERMS:
            digest = hashlib.sha256("\n".join(_code_of(TERMS[name], set())).encode()).hexdigest()
            release = f" of hintjax {__version__}" if _is_ours(TERMS[name]) else ""
            found[f"loss.{name}{release}"] = f"code {digest[:16]}"
    return found


def _is_ours(value: Any) -> bool:
    name = value.__name__ if inspect.ismodule(value) else value.__module__ or ""
    return name.partition(".")[0] == "hintjax"


def _is_library(value: Any) -> bool:
    file = getattr(value, "__file__", None) if inspect.ismodule(value) else value.__code__.co_filename
    return file is None or (file.startswith(_LIBRARIES) and not _is_ours(value))


def _code_of(value: Any, seen: set[Any]) -> Iterator[str]:
    """A constant's value, or a function's source and that of all that it uses outside the libraries."""
    value = inspect.unwrap(value) if callable(value) else value
    if isinstance(value, int | float | str | np.ndarray | np.generic | jax.Array):
        yield repr(np.asarray(value).tolist())
    elif isinstance(value, tuple | list | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _code_of(item, seen)
    elif inspect.isfunction(value) and value not in seen and not _is_library(value):
        seen.add(value)
        yield _source(value)
        for used in _used_by(value):
            # A user's term is the same term under a new release of hintjax.
            if _is_ours(value) or not (inspect.isfunction(used) and _is_ours(used)):
                yield from _code_of(used, seen)


def _used_by(function: types.FunctionType) -> list[Any]:
    names = sorted(_names(function.__code__))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    for module in filter(inspect.ismodule, list(used)):
        if not _is_library(module):
            used += [vars(module)[name] for name in names if name in vars(module)]
    return [*used, function.__defaults__]


def _names(code: types.CodeType) -> set[str]:
    return set(code.co_names).union(*map(_names, filter(inspect.iscode, code.co_consts)))


def _source(function: types.FunctionType) -> str:
    """Without its comments, docstring, annotations or layout."""
    try:
        (node,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    except (OSError, SyntaxError, ValueError):  # typed at a prompt, or a lambda in mid-line
        code = function.__code__
        return repr((code.co_code, code.co_names, [one for one in code.co_consts if not inspect.iscode(one)]))
    if not isinstance(node, ast.FunctionDef):
        return ast.unparse(node)
    return "\n".join(map(ast.unparse, node.body[bool(ast.get_docstring(node)) :]))
