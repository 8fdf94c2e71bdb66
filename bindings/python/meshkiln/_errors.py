"""The library's errors and warnings, as Python's."""

import inspect
import warnings
from collections.abc import Iterable
from typing import Any

from . import _native

STATUS_NAMES = {value: name for name, value in _native.STATUS.items()}
WARNING_KINDS = {value: name for name, value in _native.WARNING_KIND.items()}


class Error(Exception):
    """A failure. `status` names its kind, such as "io" or "malformed"."""

    def __init__(self, message: str, status: str) -> None:
        super().__init__(message, status)
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message


class ModelWarning(UserWarning):
    """Something was missing, repaired, approximated or dropped, `count` times."""

    def __init__(self, kind: str, place: str, text: str, count: int) -> None:
        super().__init__(kind, place, text, count)
        self.kind = kind
        self.place = place
        self.text = text
        self.count = count

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" + (f" ({self.count} in all)" if self.count > 1 else "")


def call(function: Any, *arguments: Any, failure: Any = False) -> Any:
    """Calls a function whose last parameter is a kiln_error. NULL counts as False."""
    error = _native.kiln_error()
    result = function(*arguments, error)
    if (bool(result) if failure is False else result) == failure:
        raise Error(error.message.decode(errors="replace"), STATUS_NAMES[error.status])
    return result


def allocated(result: Any, failure: Any = False) -> Any:
    """Checks the result of a function that fails only for lack of memory."""
    if (bool(result) if failure is False else result) == failure:
        raise Error("<scene>: out of memory, or past one of the limits", "limit")
    return result


def warning_of(struct: Any) -> ModelWarning:
    return ModelWarning(WARNING_KINDS[struct.kind], struct.place.decode(errors="replace"),
                        struct.text.decode(errors="replace"), struct.count)


def issue(found: Iterable[ModelWarning]) -> None:
    """Attributes the warnings to the line that called this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for warning in found:
        warnings.warn(warning, stacklevel=level)
