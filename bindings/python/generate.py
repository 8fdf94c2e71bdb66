"""Writes the two modules of the package that mirror the headers.

_native.py has the structs and functions for ctypes. _model.py has a typed class for each struct of
the scene, and the keyword options. The tables below hold what C's types cannot say.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from headers import Array, Function, Headers, Named, Pointer, Type, read_headers, read_version

TEXT = Pointer(Named("char"))
SCALARS = {"bool": "c_bool", "char": "c_char", "float": "c_float", "double": "c_double",
           "size_t": "c_size_t", "uint8_t": "c_uint8", "uint16_t": "c_uint16",
           "uint32_t": "c_uint32", "uint64_t": "c_uint64"}
DTYPES = {"float": "float32", "uint8_t": "uint8", "uint16_t": "uint16", "uint32_t": "uint32",
          "kiln_matrix": "float64"}

# The shape of each stream, from its struct `s`, the `owner` that lists that, and the `scene`.
# A "?" marks one that may be absent.
SHAPES = {
    "mesh.positions": "s.vertex_count, 3",
    "mesh.normals": "?s.vertex_count, 3",
    "mesh.tangents": "?s.vertex_count, 4",
    "mesh.colors": "?s.vertex_count, 4",
    "mesh.uvs": "s.vertex_count, 2",
    "mesh.joints": "?s.vertex_count, s.influence_count",
    "mesh.weights": "?s.vertex_count, s.influence_count",
    "mesh.indices": "s.index_count,",
    "morph.position_deltas": "owner.vertex_count, 3",
    "morph.normal_deltas": "?owner.vertex_count, 3",
    "morph.tangent_deltas": "?owner.vertex_count, 3",
    "attribute.values": "owner.vertex_count, s.width",
    "skin.joints": "s.joint_count,",
    "skin.inverse_binds": "s.joint_count, 4, 4",
    "track.times": "s.key_count,",
    "track.values": "s.key_count, track_width(scene, s)",
    "pointer_track.times": "s.key_count,",
    "pointer_track.values": "s.key_count, s.width",
    "subscene.nodes": "s.node_count,",
}

# The scene's list that each index refers to.
REFERENCES = {
    "node.parent": "nodes", "node.mesh": "meshes", "node.skin": "skins", "node.camera": "cameras",
    "node.light": "lights", "primitive.material": "materials", "texture.image": "images",
    "variant_mapping.variant": "variants", "variant_mapping.material": "materials",
    "track.node": "nodes",
}

COUNTS = {"meshes": "mesh_count", "uvs": "uv_set_count"}
NULLABLE_TEXTS = {"node.humanoid_bone", "metadata.extras", "scene.copyright"}
OPTIONAL_NUMBERS = {"attribute.morph"}
PYTHON_NAMES = {"pointer_track.index": "element"}
BASES = {"clip": "ClipBase", "image": "ImageBase"}

# Whole numbers are counts, and so read-only, unless they are here.
EDITABLE_NUMBERS = {"texture.uv_set"}

# The size of a stream depends on the first few. The rest record facts.
READ_ONLY = {"node.mesh", "track.node", "track.property", "pointer_track.kind",
             "pointer_track.path", "image.format", "scene.source_format", "space", "file_use"}

# Private, never set, or given by hand.
LEFT_OUT = {"scene.store", "scene.warnings", "metadata.preserved", "mesh.outlines",
            "morph.sparse_count", "morph.sparse_vertices", "skin.joint_names", "image.data",
            "load_opts.name", "load_opts.sparse_morphs", "load_opts.one_of_several"}

OPTIONS = {"limits": "Limits", "attached_texture": "AttachedTexture", "load_opts": "LoadOptions",
           "save_opts": "SaveOptions", "texture_opts": "TextureOptions"}
REQUIRED_OPTIONS = {"attached_texture": ("role", "path")}
PATH_OPTIONS = {"folder", "confine", "texture_paths", "path"}

MODEL_IMPORTS = """\
from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _native, _values
from ._bases import ClipBase, ImageBase, track_width
from ._fields import (Editable, EditableReference, Field, Items, OptionalStream, Part, Parts,
                      Reference, Stream, Streams, Text)
from ._records import Element, Record
"""


def short(name: str) -> str:
    return name.removeprefix("kiln_")


def class_name(struct: str) -> str:
    return "SceneFields" if struct == "kiln_scene" else short(struct).title().replace("_", "")


def count_name(name: str) -> str:
    return COUNTS.get(name, name.removesuffix("s") + "_count")


def choices(members: dict[str, int]) -> dict[str, int]:
    """The members' names in lower case, without the words that all start with."""
    words = {name: name.lower().split("_") for name in members if not name.endswith("_COUNT")}
    shared = len(os.path.commonprefix(list(words.values())))
    return {"_".join(each[shared:]).removeprefix("error_"): members[name]
            for name, each in words.items()}


class Generator:
    def __init__(self, headers: Headers) -> None:
        self.headers = headers

    def ctype(self, of: Type) -> str:
        match of:
            case Named("void"):
                return "None"
            case Named(name) if name in self.headers.structs:
                return name
            case Named(name):
                return "c.c_int" if name in self.headers.enums else f"c.{SCALARS[name]}"
            case Array(item, length):
                return f"{self.ctype(item)} * {length}"
            case Function(result, parameters):
                return f"c.CFUNCTYPE({', '.join(map(self.ctype, (result, *parameters)))})"
            case Pointer(Named("char")):
                return "c.c_char_p"
            case Pointer(Function() as function):
                return self.ctype(function)
            case Pointer(Named(name)) if name not in self.headers.structs:
                return "c.c_void_p"
            case Pointer(target):
                return f"c.POINTER({self.ctype(target)})"
        raise ValueError(of)

    def native(self) -> Iterator[str]:
        yield "import ctypes as c\nfrom pathlib import Path\n"
        yield f"VERSION = {read_version()!r}"
        yield "lib = c.CDLL(str(Path(__file__).with_name('lib') / 'libmeshkiln.so'))"
        for name, members in self.headers.enums.items():
            yield f"{short(name).upper()} = {choices(members)}"
        for name in self.headers.structs:
            yield f"class {name}(c.Structure): pass"
        for name, fields in self.headers.structs.items():
            yield f"{name}._fields_ = ["
            yield from (f"    ({key!r}, {self.ctype(of)})," for key, of in fields.items())
            yield "]"
        for name, function in self.headers.functions.items():
            yield f"lib.{name}.restype = {self.ctype(function.result)}"
            yield f"lib.{name}.argtypes = [{', '.join(map(self.ctype, function.parameters))}]"

    def plain(self, of: Type) -> tuple[str, str] | None:
        """The type hint and the conversion of a value that holds no pointer or struct."""
        match of:
            case Named("kiln_format"):
                return "str | None", "_values.FORMAT"
            case Named(name) if name in self.headers.enums:
                return class_name(name), f"_values.choice(_native.{short(name).upper()})"
            case Named("bool"):
                return "bool", "_values.FLAG"
            case Named("float" | "double"):
                return "float", "_values.NUMBER"
            case Named(name) if name in SCALARS:
                return "int", f"_values.whole(ctypes.{SCALARS[name]})"
            case Array(item, length) if inner := self.plain(item):
                return f"Sequence[{inner[0]}]", f"_values.several({inner[1]}, {length})"
        return None

    def stream(self, key: str, item: str, count: str | None = None) -> tuple[str, str]:
        shape = SHAPES[key]
        arguments = f"np.{DTYPES[item]}, lambda s, owner, scene: ({shape.lstrip('?')})"
        kind = "Streams" if count else "OptionalStream" if shape.startswith("?") else "Stream"
        return (f"{kind}[NDArray[np.{DTYPES[item]}]]",
                f"{kind}({arguments}{f', {count!r}' if count else ''})")

    def descriptor(self, struct: str, name: str, of: Type) -> tuple[str, str]:
        key = f"{short(struct)}.{name}"
        editable = not {key, short(struct)} & READ_ONLY
        if key in REFERENCES:
            items = self.headers.structs["kiln_scene"][REFERENCES[key]]
            assert isinstance(items, Pointer) and isinstance(items.target, Named)
            target = class_name(items.target.name)
            kind = "EditableReference" if editable else "Reference"
            return (f"{kind}[{target}]", f"{kind}(lambda: {target}, {REFERENCES[key]!r}, "
                                         f"{count_name(REFERENCES[key])!r})")
        if key in OPTIONAL_NUMBERS:
            return "Field[int | None]", "Field(_values.INDEX)"
        if value := self.plain(of):
            editable &= value[0] != "int" or key in EDITABLE_NUMBERS
            kind = "Editable" if editable else "Field"
            return f"{kind}[{value[0]}]", f"{kind}({value[1]})"
        match of:
            case Pointer(Named("char")) if not editable:
                return "Field[str]", "Field(_values.PATH)"
            case Pointer(Named("char")):
                nullable = key in NULLABLE_TEXTS
                return f"Text[str{' | None' * nullable}]", f"Text(nullable={nullable})"
            case Pointer(Named(item)) if item in DTYPES:
                return self.stream(key, item)
            case Array(Pointer(Named(item))):
                return self.stream(key, item, count_name(name))
            case Pointer(Named(item)) if count_name(name) in self.headers.structs[struct]:
                return (f"Items[{class_name(item)}]",
                        f"Items(lambda: {class_name(item)}, {count_name(name)!r})")
            case Array(Named("kiln_texture")):
                return "Parts[Texture]", "Parts(Texture, _native.MAP)"
            case Named(item):
                return f"Part[{class_name(item)}]", f"Part({class_name(item)})"
        raise ValueError(f"{key} needs a row in one of the tables")

    def records(self, struct: str, base: str, done: list[str]) -> Iterator[str]:
        """The class of a struct, after those of the structs that it holds."""
        done.append(struct)
        fields = {name: of for name, of in self.headers.structs[struct].items()
                  if f"{short(struct)}.{name}" not in LEFT_OUT}
        for of in fields.values():
            match of:
                case Named(item) | Pointer(Named(item)) | Array(Named(item)):
                    if item in self.headers.structs and item not in (*done, *DTYPES):
                        item_base = "Element" if isinstance(of, Pointer) else "Record"
                        yield from self.records(item, item_base, done)
        yield f"\nclass {class_name(struct)}({BASES.get(short(struct), base)}):"
        yield f'    """Mirrors {struct} of scene.h."""\n    __slots__ = ()'
        for name, of in fields.items():
            hint, value = self.descriptor(struct, name, of)
            renamed = PYTHON_NAMES.get(f"{short(struct)}.{name}")
            yield f"    {renamed or name}: {hint} = {value}{f'.of({name!r})' * bool(renamed)}"

    def option(self, name: str, of: Type) -> tuple[str, str] | None:
        """None for callbacks and results, which are no options."""
        match of:
            case Pointer(Named("char")) if name in PATH_OPTIONS:
                return "_values.Path", "_values.PATH"
            case Pointer(Named("char")):
                return "str", "_values.TEXT"
            case Named(item) if short(item) in OPTIONS:
                return OPTIONS[short(item)], short(item).upper()
            case Pointer(item) if item == TEXT or isinstance(item, Named) and short(
                    item.name) in OPTIONS:
                inner = self.option(name, item)
                assert inner
                return f"Sequence[{inner[0]}]", f"_values.Counted({inner[1]}, {count_name(name)!r})"
        return self.plain(of)

    def options(self, struct: str) -> Iterator[str]:
        found = {name: option for name, of in self.headers.structs[f"kiln_{struct}"].items()
                 if not name.endswith("_count") and f"{struct}.{name}" not in LEFT_OUT
                 and (option := self.option(name, of))}
        yield f"\nclass {OPTIONS[struct]}(TypedDict, total=False):"
        yield f'    """Mirrors kiln_{struct}."""'
        yield from (f"    {name}: {hint}" for name, (hint, _) in found.items())
        yield f"{struct.upper()} = _values.Options(_native.kiln_{struct}, {{"
        yield from (f"    {name!r}: {value}," for name, (_, value) in found.items())
        yield f"}}, required={REQUIRED_OPTIONS.get(struct, ())})"

    def model(self) -> Iterator[str]:
        yield MODEL_IMPORTS
        for name, members in self.headers.enums.items():
            yield f"{class_name(name)} = Literal{list(choices(members))}"
        yield from self.records("kiln_scene", "Record", [])
        for struct in OPTIONS:
            yield from self.options(struct)


def main() -> None:
    generator = Generator(read_headers())
    notice = '"""Generated from the headers by bindings/python/generate.py."""'
    for name, lines in (("_native.py", generator.native()), ("_model.py", generator.model())):
        (Path(__file__).parent / "meshkiln" / name).write_text("\n".join((notice, *lines, "")))


if __name__ == "__main__":
    main()
