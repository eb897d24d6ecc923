"""Fixes a call's parameters, so that what runs is what was judged."""

import copy
import dataclasses
import datetime
import decimal
import enum
import math
import pathlib
import uuid
from collections.abc import Mapping
from typing import Any

MAX_DEPTH = 128
_LEAVES = frozenset({str, int, bool, type(None)})


class UnreadableError(ValueError):
    """A value has no JSON form that means the same."""

    def __init__(self, problem: str) -> None:
        self.problem, self.place = problem, ""

    def __str__(self) -> str:
        return f"params{self.place[:200]} {self.problem}"


def snapshot(params: Mapping[str, Any] | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns a private copy of the parameters to run with, and its JSON form to judge. They may be one object."""
    if params is None:
        params = {}
    reader = _Reader()
    judged = reader.read(params, 0)
    if not isinstance(judged, dict):
        raise UnreadableError(f"is a {type(params).__name__}; give a dict, and parse JSON text first")
    if not reader.converted:
        return judged, judged
    try:
        own = copy.deepcopy(dict(params) if isinstance(params, Mapping) else params)
    except (TypeError, copy.Error) as error:
        raise UnreadableError(f"cannot be copied: {error}") from error
    return own, reader.read(own, 0)


class _Reader:
    converted = False

    def read(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _LEAVES:
            return value
        if kind is float:
            if not math.isfinite(value):
                raise UnreadableError(f"is {value}, which JSON cannot hold; give a finite number")
            return value
        if depth > MAX_DEPTH:
            raise UnreadableError(f"contains itself, or is nested more than {MAX_DEPTH} deep")
        if kind is not dict and kind is not list:
            self.converted = True
            return self.read(_plain(value), depth + 1)
        own, key = value.copy(), None
        try:
            if kind is list:
                for key, item in enumerate(own):
                    if type(item) not in _LEAVES:
                        own[key] = self.read(item, depth + 1)
                return own
            for key, item in own.items():
                if not isinstance(key, str):
                    break
                if type(item) not in _LEAVES:
                    own[key] = self.read(item, depth + 1)
            else:
                return own
        except UnreadableError as error:
            error.place = f"[{key!r}]{error.place}"
            raise
        raise UnreadableError(f"has a key of type {type(key).__name__}; make each key a str")


def _fields(value: Any) -> dict[Any, Any] | None:
    """Reads a record's own fields. A model's serializers are passed over, as they can hide what the tool will see."""
    if isinstance(value, Mapping) or _is_pydantic(value, "BaseModel"):
        return dict(value.items() if isinstance(value, Mapping) else iter(value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def _is_pydantic(value: Any, name: str) -> bool:
    return any(base.__module__.startswith("pydantic") and base.__name__ == name for base in type(value).__mro__)


def _plain(value: Any) -> Any:
    """Takes a value one step towards JSON's types."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int.__int__(value)
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if isinstance(value, pathlib.PurePath | uuid.UUID) or _is_pydantic(value, "AnyUrl"):
        return str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        if value.is_finite() and decimal.Decimal(repr(float(value))) == value:
            return float(value)
        raise UnreadableError("is a Decimal that a JSON number would alter; round it, or give a str")
    if (fields := _fields(value)) is not None:
        return fields
    advice = "decode it to a str" if isinstance(value, bytes | bytearray) else "give a str, number, list or dict"
    raise UnreadableError(f"is a {type(value).__name__}, which cannot be judged; {advice}")
