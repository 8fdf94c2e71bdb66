"""The kinds of attribute from which the generated classes are made."""

import ctypes
import operator
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from numpy.typing import ArrayLike

from ._errors import allocated
from ._native import lib
from ._records import E, Elements, Record
from ._values import NONE, TEXT, Conversion, array_of

T = TypeVar("T")
R = TypeVar("R", bound=Record)
Shape = Callable[[Any, Any, Any], tuple[int, ...]]


class Attribute(Generic[T]):
    """Reads and writes a field of the record's struct, under the scene's lock."""
    field = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.field = self.field or name

    def of(self, field: str) -> Any:
        self.field = field
        return self

    def __get__(self, record: Record | None, owner: type) -> T:
        if record is None:
            return self  # type: ignore[return-value]
        with record._store.lock:
            return self.read(record, getattr(record._struct(), self.field))

    def read(self, record: Record, raw: Any) -> T:
        raise NotImplementedError

    def write(self, record: Record, to_c: Callable[[], Any]) -> None:
        with record._store.lock:
            raw = to_c()
            setattr(record._struct(), self.field, raw)


class Field(Attribute[T]):
    """A plain value. Short arrays are tuples, since the struct that holds them may move."""

    def __init__(self, conversion: Conversion) -> None:
        self.conversion = conversion

    def read(self, record: Record, raw: Any) -> T:
        value: T = self.conversion.from_c(raw)
        return value


class Editable(Field[T]):
    def __set__(self, record: Record, value: T) -> None:
        self.write(record, lambda: self.conversion.to_c(value))


def copy_into_scene(record: Record, data: bytes) -> int:
    """The copy is followed by a NUL."""
    address: int = allocated(lib.kiln_scene_alloc(record._store.pointer, len(data) + 1, 1))
    ctypes.memmove(address, data, len(data))
    return address


class Text(Field[T]):
    def __init__(self, nullable: bool) -> None:
        super().__init__(TEXT)
        self.nullable = nullable

    def __set__(self, record: Record, value: T) -> None:
        self.write(record, lambda: None if value is None and self.nullable
                   else copy_into_scene(record, TEXT.to_c(value)))


class Reference(Attribute[E | None]):
    """An index into one of the scene's lists, given as the item."""

    def __init__(self, kind: Callable[[], type[E]], name: str, count: str) -> None:
        self.kind, self.name, self.count = kind, name, count

    def targets(self, record: Record) -> Elements[E]:
        return Elements(self.kind(), record._store, None, self.name, self.count)

    def read(self, record: Record, raw: Any) -> E | None:
        return None if raw == NONE else self.targets(record)[int(raw)]


class EditableReference(Reference[E]):
    def __set__(self, record: Record, value: E | int | str | None) -> None:
        self.write(record, lambda: self.targets(record)._index_of(value))


class Items(Attribute[Elements[E]]):
    def __init__(self, kind: Callable[[], type[E]], count: str) -> None:
        self.kind, self.count = kind, count

    def read(self, record: Record, raw: Any) -> Elements[E]:
        owner = None if record._struct() is record._store.struct else record
        return Elements(self.kind(), record._store, owner, self.field, self.count)


class Part(Attribute[R]):
    """A struct inside a struct."""

    def __init__(self, kind: type[R]) -> None:
        self.kind = kind

    def read(self, record: Record, raw: Any) -> R:
        return self.kind(record._store, record, operator.attrgetter(self.field))


class Parts(Attribute[Mapping[str, R]]):
    """An array of structs that an enum indexes."""

    def __init__(self, kind: type[R], indices: Mapping[str, int]) -> None:
        self.kind, self.indices = kind, indices

    def part(self, record: Record, index: int) -> R:
        return self.kind(record._store, record, lambda struct: getattr(struct, self.field)[index])

    def read(self, record: Record, raw: Any) -> Mapping[str, R]:
        return MappingProxyType({name: self.part(record, i) for name, i in self.indices.items()})


class Viewed(Attribute[T]):
    def __init__(self, dtype: Any, shape: Shape) -> None:
        self.dtype, self.shape = dtype, shape

    def shape_in(self, record: Record) -> tuple[int, ...]:
        return self.shape(record._struct(), record._owner_struct(), record._store.struct)

    def view(self, record: Record, raw: Any) -> Any:
        address = ctypes.cast(raw, ctypes.c_void_p).value or 0
        return record._store.view(address, self.dtype, self.shape_in(record))

    def assign(self, record: Record, values: ArrayLike) -> None:
        """Copies the values, so that views of the stream stay current."""
        with record._store.lock:
            array = array_of(values, self.dtype, self.shape_in(record), self.field)
            raw = getattr(record._struct(), self.field)
            if raw:
                self.view(record, raw)[...] = array
            else:
                self.write(record, lambda: copy_into_scene(record, array.tobytes()))


class Stream(Viewed[T]):
    def read(self, record: Record, raw: Any) -> T:
        array: T = self.view(record, raw)
        return array

    def __set__(self, record: Record, values: ArrayLike) -> None:
        self.assign(record, values)


class OptionalStream(Viewed[T | None]):
    def read(self, record: Record, raw: Any) -> T | None:
        return self.view(record, raw) if raw else None

    def __set__(self, record: Record, values: ArrayLike) -> None:
        self.assign(record, values)


class Streams(Viewed[tuple[T, ...]]):
    def __init__(self, dtype: Any, shape: Shape, count: str) -> None:
        super().__init__(dtype, shape)
        self.count = count

    def read(self, record: Record, raw: Any) -> tuple[T, ...]:
        count = getattr(record._struct(), self.count)
        return tuple(self.view(record, raw[i]) for i in range(count))
