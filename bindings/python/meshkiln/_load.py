"""Loading, and the list of formats."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _model, _native
from ._errors import call, issue
from ._model import LoadOptions
from ._native import lib
from ._scene import Scene, merge_options
from ._values import PATH, TEXT, Path, format_named, listed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class FormatInfo(NamedTuple):
    name: str
    title: str
    extensions: list[str]
    readable: bool
    writable: bool


def formats() -> list[FormatInfo]:
    """All formats. Their names are what the `format` options take."""
    pointers = itertools.takewhile(bool, map(lib.kiln_get_format_info, itertools.count(1)))
    return [FormatInfo(info.name.decode(), info.title.decode(), info.extensions.decode().split(),
                       info.readable, info.writable) for info in (each[0] for each in pointers)]


def input_of(source: Path | bytes, clips_only: bool) -> Any:
    if isinstance(source, bytes):
        return _native.kiln_load_input(data=ctypes.cast(ctypes.c_char_p(source), ctypes.c_void_p),
                                       size=len(source), clips_only=clips_only)
    return _native.kiln_load_input(path=PATH.to_c(source), clips_only=clips_only)


def prepare_for(target: str, options: Any) -> None:
    info = lib.kiln_get_format_info(format_named(target))[0]
    options.keep_units |= info.keeps_space
    options.keep_axes |= info.keeps_space and not options.up
    options.normals |= info.needs_normals
    options.keep_runtime |= format_named(target) == _native.FORMAT["scene"]


def load(source: Path | bytes, *others: Path | bytes, clips_from: Iterable[Path | bytes] = (),
         joint_map: Mapping[str, str] | None = None, name: str | None = None,
         target: str | None = None, **options: Unpack[LoadOptions]) -> Scene:
    """Reads a model from a path or a file's bytes, in metres with +Y up unless asked otherwise.

    Each of `others` adds its clips to the skeleton, or is added whole if its joints do not match.
    Those of `clips_from` add only clips. `name` stands for `source` in messages. `target` is the
    format that will be saved, for those that the command loads differently, such as "raw".
    """
    sources = [source, *others, *listed(clips_from, "clips_from")]
    count = len(sources)
    inputs = (_native.kiln_load_input * count)(
        *(input_of(each, index > len(others)) for index, each in enumerate(sources)))
    inputs[0].name = None if name is None else TEXT.to_c(name)
    options.setdefault("keep_polygons", True)
    loading, merging = _model.LOAD_OPTS.to_c(options), merge_options(joint_map)
    if target is not None:
        prepare_for(target, loading)
    pointers = (ctypes.POINTER(_native.kiln_scene) * count)()
    call(lib.kiln_load_inputs, inputs, count, loading, pointers)
    call(lib.kiln_merge_inputs, inputs, count, pointers, merging)
    scene = Scene._of(pointers[0])
    issue(scene.warnings)
    return scene
