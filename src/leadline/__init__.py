"""A DVC workbench for tabular competitions. `init` makes a workspace, and `Workspace` opens one."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Fold", "RunResults", "UserError", "Workspace", "init", "kaggle_download"]

if TYPE_CHECKING:
    from leadline.api.attempts import kaggle_download
    from leadline.api.creation import init
    from leadline.api.folds import Fold
    from leadline.api.results import RunResults
    from leadline.api.workspace import Workspace
    from leadline.core.errors import UserError
else:
    # Every stage imports this file, so the API is imported on use.
    MODULES = {
        "Fold": "api.folds",
        "RunResults": "api.results",
        "UserError": "core.errors",
        "Workspace": "api.workspace",
        "init": "api.creation",
        "kaggle_download": "api.attempts",
    }

    def __getattr__(name: str) -> object:
        if name not in MODULES:
            raise AttributeError(f"module 'leadline' has no attribute '{name}'")
        return getattr(import_module(f"leadline.{MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
