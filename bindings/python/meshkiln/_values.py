"""Converts plain values and options. ctypes alone would wrap numbers and cut text at a NUL."""

import ctypes
import operator
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import lib

Path = Union[str, "os.PathLike[str]"]
NONE = 0xFFFFFFFF


class Conversion(NamedTuple):
    from_c: Callable[[Any], Any]
    to_c: Callable[[Any], Any]


def terminated(text: bytes) -> bytes:
    if b"\0" in text:
        raise ValueError(f"{text!r} holds a NUL character")
    return text


def format_named(name: str | None) -> int:
    number: int = 0 if name is None else lib.kiln_format_from_name(TEXT.to_c(name))
    if name is not None and not number:
        raise ValueError(f"{name!r} is no format; meshkiln.formats() lists them")
    return number


FLAG = Conversion(bool, bool)
NUMBER = Conversion(float, float)
INDEX = Conversion(lambda index: None if index == NONE else index, operator.index)
TEXT = Conversion(lambda raw: None if raw is None else raw.decode(errors="replace"),
                  lambda text: terminated(str.encode(text)))
PATH = Conversion(os.fsdecode, lambda path: terminated(os.fsencode(path)))
FORMAT = Conversion(lambda number: TEXT.from_c(lib.kiln_format_name(number)), format_named)


def whole(ctype: Any) -> Conversion:
    def checked(value: Any) -> int:
        number = operator.index(value)
        if ctype(number).value != number:
            raise ValueError(f"{number} is not from 0 to {ctype(-1).value}")
        return number
    return Conversion(int, checked)


COUNT = whole(ctypes.c_uint32)


def choice(numbers: Mapping[str, int]) -> Conversion:
    def number_of(name: str) -> int:
        if name not in numbers:
            raise ValueError(f"{name!r} is none of {', '.join(map(repr, numbers))}")
        return numbers[name]
    return Conversion({number: name for name, number in numbers.items()}.get, number_of)


def several(item: Conversion, length: int) -> Conversion:
    def checked(values: Any) -> tuple[Any, ...]:
        if len(values) != length:
            raise ValueError(f"{length} values are needed, not {len(values)}")
        return tuple(map(item.to_c, values))
    return Conversion(lambda raw: tuple(map(item.from_c, raw)), checked)


def array_of(values: ArrayLike, dtype: Any, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    """A contiguous array. A length of -1 in `shape` allows any."""
    array: NDArray[Any] = np.ascontiguousarray(np.asarray(values).astype(dtype, copy=False))
    if array.dtype.kind == "u" and not np.array_equal(array, values):
        raise ValueError(f"{name} must be whole numbers from 0 to {np.iinfo(dtype).max}")
    if array.ndim != len(shape) or any(n not in (-1, m) for n, m in zip(shape, array.shape)):
        wanted = str(shape).replace("-1", "any")
        raise ValueError(f"{name} must have the shape {wanted}, not {array.shape}")
    return array


class Counted(NamedTuple):
    """An option that is an array, whose length is in another field."""
    item: "Conversion | Options"
    count_field: str


class Options(NamedTuple):
    struct: Any
    fields: Mapping[str, "Conversion | Options | Counted"]
    required: tuple[str, ...]

    def to_c(self, options: Mapping[str, Any]) -> Any:
        """The struct keeps alive all that it points to. None selects an option's default."""
        struct = self.struct()
        for name in self.required:
            if options.get(name) is None:
                raise TypeError(f"{options!r} lacks {name!r}")
        for name, value in options.items():
            field = self.fields.get(name)
            if field is None:
                raise TypeError(f"{name!r} is none of the options: {', '.join(self.fields)}")
            if value is None:
                continue
            if isinstance(field, Counted):
                items = [field.item.to_c(item) for item in listed(value, name)]
                setattr(struct, name, (getattr(struct, name)._type_ * len(items))(*items))
                setattr(struct, field.count_field, len(items))
            else:
                setattr(struct, name, field.to_c(value))
        return struct


def listed(values: Any, name: str) -> list[Any]:
    """A single text would otherwise be taken letter by letter."""
    if isinstance(values, (str, bytes, os.PathLike, Mapping)):
        raise TypeError(f"{name} takes a list, not one {type(values).__name__}")
    return list(values)
