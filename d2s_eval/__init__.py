"""d2s-eval: generate slides from papers, have people rate them blind, and analyse the ratings.

`analyze`, `plan_power` and `Client` need no Django set-up. Each name below is imported on its first use, so that a
web process, which imports this package too, does not load pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["ApiError", "Client", "InputError", "PowerAnalysis", "TableAnalysis", "analyze", "plan_power"]

_MODULES = {
    "ApiError": "d2s_eval.python_api.connection",
    "Client": "d2s_eval.python_api.client",
    "InputError": "d2s_eval.readers.errors",
    "PowerAnalysis": "d2s_eval.python_api.power",
    "TableAnalysis": "d2s_eval.python_api.ratings",
    "analyze": "d2s_eval.python_api.ratings",
    "plan_power": "d2s_eval.python_api.power",
}

if TYPE_CHECKING:
    from d2s_eval.python_api.client import Client
    from d2s_eval.python_api.connection import ApiError
    from d2s_eval.python_api.power import PowerAnalysis, plan_power
    from d2s_eval.python_api.ratings import TableAnalysis, analyze
    from d2s_eval.readers.errors import InputError
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'd2s_eval' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
