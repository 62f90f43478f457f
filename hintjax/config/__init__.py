"""The settings of a run. `recipe` is public."""

from hintjax.config.keys import LIMITS, apply_overrides, check_values, flatten, from_dict, from_saved, recipe, update

__all__ = ["recipe"]
