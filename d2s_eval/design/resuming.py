"""Saving a planner's state as JSON, so that later places need no replay of the earlier ones."""

from collections import defaultdict
from random import Random
from typing import Any, ClassVar


class Resumable:
    """An object that can be made afresh from its design, and then given back the attributes in `state`."""

    state: ClassVar[tuple[str, ...]]


def saved(value: Any) -> Any:
    match value:
        case int() | float() | str() | None:
            return value
        case Resumable():
            return {name: saved(getattr(value, name)) for name in value.state}
        case Random():
            return value.getstate()
        case dict():
            return [(key, saved(each)) for key, each in value.items()]
        case _:
            return [saved(each) for each in value]


def restored(fresh: Any, data: Any) -> Any:
    """Fill a fresh value with what was saved. JSON keeps no types, so the fresh value supplies them."""
    match fresh:
        case Resumable():
            for name in fresh.state:
                setattr(fresh, name, restored(getattr(fresh, name), data[name]))
        case Random():
            fresh.setstate(_tuples(data))
        case dict():
            for key, each in ((_tuples(key), each) for key, each in data):
                fresh[key] = restored(fresh[key] if isinstance(fresh, defaultdict) else None, each)
        case [Resumable() | list(), *_]:
            return [restored(*pair) for pair in zip(fresh, data, strict=True)]
        case list() | set():
            return type(fresh)(map(_tuples, data))
        case _:
            return _tuples(data)
    return fresh


def _tuples(data: Any) -> Any:
    return tuple(map(_tuples, data)) if isinstance(data, list | tuple) else data
