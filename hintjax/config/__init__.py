"""The settings of a run. `recipe` is public."""

from hintjax.config.keys import recipe

__all__ = ["recipe"]
