"""The methods of those generated classes that have any."""

import math
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import call
from ._native import lib
from ._records import Element, Elements, free_with, view
from ._values import NONE, TEXT

Self = TypeVar("Self", bound="ClipBase")


def track_width(scene: Any, track: Any) -> int:
    if track.property == _native.PROPERTY["morph_weights"]:
        return int(scene.meshes[scene.nodes[track.node].mesh].morph_count)
    return 4 if track.property == _native.PROPERTY["rotation"] else 3


class Reduction(NamedTuple):
    """The bytes of keys, and the worst error that was measured, in metres."""
    bytes_before: int
    bytes_after: int
    worst_error: float


def reduction_of(struct: Any) -> Reduction:
    return Reduction(struct.bytes_before, struct.bytes_after, struct.worst_error)


class ClipBase(Element):
    """Times are seconds."""
    __slots__ = ()

    def _edit(self, function: Any, *arguments: Any, failure: Any = False) -> Any:
        store = self._store
        return store.edit(
            lambda: call(function, store.pointer, self.index, *arguments, failure=failure))

    @property
    def duration(self) -> float:
        with self._store.lock:
            return float(lib.kiln_clip_duration(self._struct()))

    def copy(self: Self, name: str) -> Self:
        """Appends a copy to the scene's clips."""
        with self._store.lock:
            index: int = self._edit(lib.kiln_copy_clip, TEXT.to_c(name), failure=NONE)
            return Elements(type(self), self._store, None, "clips", "clip_count")[index]

    def remove(self) -> None:
        def work() -> None:
            index = self.index
            lib.kiln_remove_clip(self._store.pointer, index)
            self._store.close_gap("clips", index)
        self._store.edit(work)

    def trim(self, start: float = 0, end: float = math.inf) -> None:
        """Keeps this part, and moves it to start at 0."""
        self._edit(lib.kiln_trim_clip, float(start), float(end))

    def reverse(self) -> None:
        self._edit(lib.kiln_reverse_clip)

    def set_speed(self, factor: float) -> None:
        """Plays `factor` times as fast as now."""
        self._edit(lib.kiln_set_clip_speed, float(factor))

    def loop(self) -> None:
        """Blends both ends, so that the clip ends in the pose that it starts with."""
        self._edit(lib.kiln_loop_clip)

    def mirror(self) -> None:
        """Swaps left and right."""
        self._edit(lib.kiln_mirror_clip)

    def resample(self, fps: float) -> None:
        self._edit(lib.kiln_resample_clip, float(fps))

    def reduce(self, metres: float) -> Reduction:
        """Drops keys while no node moves by more than this."""
        result = _native.kiln_reduction()
        self._edit(lib.kiln_reduce_clip, float(metres), result)
        return reduction_of(result)


class Pixels:
    def __init__(self, pointer: Any) -> None:
        free_with(self, lib.kiln_pixels_free, pointer)


class ImageBase(Element):
    __slots__ = ()

    @property
    def data(self) -> NDArray[np.uint8]:
        """The bytes of the image's file, read-only. A missing image has none."""
        with self._store.lock:
            image = self._struct()
            shape = (image.size if image.data else 0,)
            return view(self._store, image.data, np.uint8, shape, read_only=True)

    def decode(self) -> NDArray[np.uint8]:
        """A copy as RGBA, of shape (height, width, 4), from the top row down."""
        with self._store.lock:
            image = self._struct()
            options = _native.kiln_decode_opts(name=image.name)
            pixels = call(lib.kiln_decode_image, image.data, image.size, options)
        return view(Pixels(pixels), pixels[0].rgba, np.uint8,
                    (pixels[0].height, pixels[0].width, 4))
