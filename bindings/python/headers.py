"""Reads the public headers: their structs, enums and exported functions."""

import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast

INCLUDE = Path(__file__).resolve().parents[2] / "include"
STANDARD_HEADERS = ("stdbool.h", "stddef.h", "stdint.h", "stdio.h")
STANDARD_TYPES = ("bool", "size_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "FILE")


@dataclass(frozen=True)
class Named:
    name: str


@dataclass(frozen=True)
class Pointer:
    target: "Type"


@dataclass(frozen=True)
class Array:
    item: "Type"
    length: int


@dataclass(frozen=True)
class Function:
    result: "Type"
    parameters: tuple["Type", ...]


Type = Named | Pointer | Array | Function


@dataclass
class Headers:
    structs: dict[str, dict[str, Type]] = field(default_factory=dict)
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    callbacks: dict[str, Function] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)

    def value_of(self, node: Any) -> int:
        if isinstance(node, c_ast.BinaryOp) and node.op == "+":
            return self.value_of(node.left) + self.value_of(node.right)
        return self.constants[node.name] if isinstance(node, c_ast.ID) else int(node.value, 0)

    def function_of(self, node: Any) -> Function:
        types = [self.type_of(parameter.type) for parameter in node.args.params]
        return Function(self.type_of(node.type), tuple(
            Pointer(each.item) if isinstance(each, Array) else each
            for each in types if each != Named("void")))

    def type_of(self, node: Any) -> Type:
        if isinstance(node, c_ast.PtrDecl):
            return Pointer(self.type_of(node.type))
        if isinstance(node, c_ast.ArrayDecl):
            return Array(self.type_of(node.type), self.value_of(node.dim))
        if isinstance(node, c_ast.FuncDecl):
            return self.function_of(node)
        name = node.type.name if isinstance(node.type, c_ast.Struct) else " ".join(node.type.names)
        return self.callbacks.get(name, Named(name))

    def add_enum(self, name: str, members: Any) -> None:
        value = -1
        self.enums[name] = {}
        for member in members:
            value = self.value_of(member.value) if member.value else value + 1
            self.enums[name][member.name] = self.constants[member.name] = value

    def add(self, node: Any) -> None:
        inner = getattr(node.type, "type", None)
        if isinstance(node.type, c_ast.FuncDecl):
            table = self.callbacks if isinstance(node, c_ast.Typedef) else self.functions
            table[node.name] = self.function_of(node.type)
        elif isinstance(inner, c_ast.Enum):
            self.add_enum(node.name, inner.values.enumerators)
        elif isinstance(inner, c_ast.Struct) and inner.decls:
            self.structs[node.name] = {each.name: self.type_of(each.type) for each in inner.decls}


def preprocess(text: str) -> str:
    """The standard headers are replaced by empty ones, since pycparser cannot read glibc's."""
    with tempfile.TemporaryDirectory() as folder:
        for name in STANDARD_HEADERS:
            Path(folder, name).touch()
        return subprocess.check_output(
            ["cpp", "-P", "-undef", "-nostdinc", "-I", folder, "-I", str(INCLUDE)],
            input=f"#include <meshkiln/meshkiln.h>\n{text}", text=True)


def read_version() -> str:
    return preprocess("KILN_VERSION").split()[-1].strip('"')


def read_headers() -> Headers:
    typedefs = "".join(f"typedef int {name};" for name in STANDARD_TYPES)
    headers = Headers()
    for node in CParser().parse(typedefs + preprocess("")).ext:
        headers.add(node)
    return headers
