"""Owns a scene's memory, and finds its structs.

The library keeps every stream until its scene is freed, so an array needs only to hold the Store.
The lists of structs do move, so nothing here keeps a pointer into one: a Record finds its struct
again for each access, under the store's lock.
"""

import operator
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ._errors import ModelWarning, call, issue, warning_of
from ._native import lib
from ._values import NONE


class Memory:
    """The base of an array, which keeps the memory's owner alive."""

    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def view(owner: object, address: int, dtype: Any, shape: tuple[int, ...], *,
         read_only: bool = False) -> NDArray[Any]:
    """Matrices are stored by column, and are transposed to be indexed by row."""
    if not address:
        return np.zeros(shape, dtype)
    size = np.dtype(dtype).itemsize
    is_matrices = dtype is np.float64 and shape[1:] == (4, 4)
    return np.asarray(Memory(owner, {
        "version": 3, "data": (address, read_only), "typestr": np.dtype(dtype).str, "shape": shape,
        "strides": (16 * size, size, 4 * size) if is_matrices else None}))


def free_with(owner: object, free: Callable[[Any], None], pointer: Any) -> weakref.finalize:
    """Other exit handlers may still read an array, so nothing is freed at exit."""
    finalizer = weakref.finalize(owner, free, pointer)
    finalizer.atexit = False
    return finalizer


class Store:
    def __init__(self, pointer: Any) -> None:
        self.finalizer = free_with(self, lib.kiln_scene_free, pointer)
        self.pointer = pointer
        self.struct = pointer.contents
        self.lock = threading.RLock()  # ctypes lets other threads run during a call
        self.edit_count = 0
        self.views: weakref.WeakValueDictionary[int, NDArray[Any]] = weakref.WeakValueDictionary()
        self.elements: weakref.WeakValueDictionary[tuple[int, str, int], Element] = (
            weakref.WeakValueDictionary())

    def give_up(self) -> Any:
        """Returns the scene for a function that frees it. The store must not be used again."""
        self.finalizer.detach()
        return self.pointer

    def view(self, address: int, dtype: Any, shape: tuple[int, ...]) -> NDArray[Any]:
        array = view(self, address, dtype, shape)
        self.views[id(array)] = array
        return array

    def warnings(self, first: int = 0) -> list[ModelWarning]:
        with self.lock:
            return [warning_of(self.struct.warnings[i])
                    for i in range(first, self.struct.warning_count)]

    def validate(self) -> None:
        """The library trusts the indices in a scene, and Python may have written any."""
        with self.lock:
            call(lib.kiln_scene_validate, self.pointer)

    def clone(self) -> Any:
        with self.lock:
            self.validate()
            return call(lib.kiln_scene_clone, self.pointer)

    def edit(self, work: Callable[[], Any], renumbers: Sequence[str] = ()) -> Any:
        """Runs an edit, which may replace any stream, and renumber the named lists of the scene."""
        with self.lock:
            self.validate()
            known = self.struct.warning_count
            try:
                result = work()
            finally:
                self.edit_count += 1
                self.retire(renumbers)
            added = self.warnings(known)
        issue(added)
        return result

    def retire(self, lists: Sequence[str]) -> None:
        """Writing to a replaced stream would be lost, and an old index would name another item."""
        for array in list(self.views.values()):
            array.flags.writeable = False
        self.views.clear()
        for key, element in list(self.elements.items()):
            if element._owner is not None or element._list in lists:
                element._index = None
                del self.elements[key]

    def close_gap(self, name: str, removed: int) -> None:
        """Follows the removal of one item from a list of the scene."""
        keys = sorted(key for key in list(self.elements) if key[1] == name and key[2] >= removed)
        for owner, _, index in keys:
            element = self.elements.pop((owner, name, index), None)
            if element is not None and index == removed:
                element._index = None
            elif element is not None:
                element._index = index - 1
                self.elements[owner, name, index - 1] = element


class Record:
    """A struct of a scene. It has no __dict__, so a misspelt attribute is an error."""
    __slots__ = ("_store", "_owner", "_find", "__weakref__")

    def __init__(self, store: Store, owner: "Record | None", find: Callable[[Any], Any]) -> None:
        self._store = store
        self._owner = owner
        self._find = find

    def _owner_struct(self) -> Any:
        return self._store.struct if self._owner is None else self._owner._struct()

    def _struct(self) -> Any:
        """Valid only while the caller holds the store's lock."""
        return self._find(self._owner_struct())

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled; use Scene.copy() "
                        "or Scene.to_bytes()")


class Element(Record):
    """An item of a list. Those of the scene's own lists have no owner."""
    __slots__ = ("_list", "_index")

    def __init__(self, store: Store, owner: Record | None, name: str, index: int) -> None:
        super().__init__(store, owner, operator.attrgetter(name))
        self._list = name
        self._index: int | None = index

    @property
    def index(self) -> int:
        """Its place in its list."""
        if self._index is None:
            raise ReferenceError(f"an edit may have moved or removed this {type(self).__name__}; "
                                 "take it from the scene again")
        return self._index

    def _struct(self) -> Any:
        return super()._struct()[self.index]

    def __repr__(self) -> str:
        if self._index is None:
            return f"<outdated {type(self).__name__}>"
        name = getattr(self, "name", "")
        return f"<{type(self).__name__} {self._index}{f' {name!r}' if name else ''}>"


E = TypeVar("E", bound=Element)
KEY_TYPES = (str, int, np.integer)


class Elements(Sequence[E]):
    """A list of the scene as it is now. A name as the index gives the first item that has it."""

    def __init__(self, kind: type[E], store: Store, owner: Record | None, name: str,
                 count: str) -> None:
        self._kind, self._store, self._owner = kind, store, owner
        self._name, self._count = name, count

    def __len__(self) -> int:
        with self._store.lock:
            struct = self._store.struct if self._owner is None else self._owner._struct()
            return int(getattr(struct, self._count))

    def _at(self, index: int) -> E:
        key = (id(self._owner), self._name, index)
        element = self._store.elements.get(key)
        if not isinstance(element, self._kind):
            element = self._kind(self._store, self._owner, self._name, index)
            self._store.elements[key] = element
        return element

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> E: ...

    @overload
    def __getitem__(self, key: slice) -> list[E]: ...

    def __getitem__(self, key: SupportsIndex | str | slice) -> E | list[E]:
        with self._store.lock:
            indices = range(len(self))
            if isinstance(key, slice):
                return [self._at(index) for index in indices[key]]
            if not isinstance(key, str):
                if not -len(indices) <= operator.index(key) < len(indices):
                    raise IndexError(f"there are {len(indices)} {self._name}, so none is {key}")
                return self._at(indices[key])
            for element in map(self._at, indices):
                if getattr(element, "name", None) == key:
                    return element
        raise KeyError(f"none of the {self._name} is named {key!r}")

    def __iter__(self) -> Iterator[E]:
        """Goes over the items that there were at the start, so the loop may add and remove."""
        return iter(self[:])

    def __contains__(self, key: object) -> bool:
        return any(key is each or (isinstance(key, str) and key == getattr(each, "name", None))
                   for each in self)

    def __repr__(self) -> str:
        return repr(self[:])

    def _index_of(self, item: E | int | str | None) -> int:
        """The library's index for an item, its place, its name or None."""
        if item is None:
            return NONE
        if isinstance(item, KEY_TYPES):
            return self[item].index
        if not isinstance(item, self._kind) or item._store is not self._store:
            raise ValueError(f"{item!r} is not one of this scene's {self._name}")
        return item.index
