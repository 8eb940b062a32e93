"""Compile an AI agent's tool calls into skills, replay them with no model, and see what drifted."""

from typing import TYPE_CHECKING

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.version import VERSION

if TYPE_CHECKING:
    from reelier_tui.workspace.api import diff, run

__version__ = VERSION
__all__ = ["ReelierError", "__version__", "diff", "run"]


def __getattr__(name: str) -> object:
    # Every command imports this package, and most need nothing of the runner.
    if name in ("diff", "run"):
        import importlib

        return getattr(importlib.import_module("reelier_tui.workspace.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
