"""Foldwise's Python API: see docs/api.md.

Its names load on first use, so that the window can open before pandas and numba have been imported.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from foldwise.version import VERSION as __version__

if TYPE_CHECKING:
    from foldwise.api import *  # noqa: F403


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'foldwise' has no attribute '{name}'")
    return getattr(import_module("foldwise.api"), name)


__all__ = [  # noqa: F405
    "ColumnChoices",
    "Comparison",
    "Computed",
    "Correction",
    "Cutoff",
    "Estimate",
    "FigureChoices",
    "Filter",
    "InputError",
    "Model",
    "ModelSpec",
    "ReadOptions",
    "Unanswered",
    "__version__",
    "compare",
    "open_model",
    "open_study",
    "read_table",
    "score",
    "update",
]
