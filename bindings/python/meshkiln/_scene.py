"""The scene, and all that is done to it as a whole."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _model, _native
from ._bases import Reduction, reduction_of
from ._errors import ModelWarning, allocated, call, issue, warning_of
from ._model import (Clip, Material, Mesh, Node, Order, RootMotion, SaveOptions, SceneFields,
                     TextureOptions)
from ._native import lib
from ._pose import Pose
from ._records import Store
from ._values import COUNT, NONE, PATH, TEXT, Path, array_of, choice

if TYPE_CHECKING:
    from typing_extensions import Unpack


def merge_options(joint_map: Mapping[str, str] | None) -> Any:
    pairs = [_native.kiln_joint_pair(*map(TEXT.to_c, pair)) for pair in (joint_map or {}).items()]
    return _native.kiln_merge_opts(map=(_native.kiln_joint_pair * len(pairs))(*pairs),
                                   map_count=len(pairs))


def set_callback(struct: Any, field: str, function: Any) -> None:
    setattr(struct, field, type(getattr(struct, field))(function))


class Scene(SceneFields):
    """A model. meshkiln.load() reads one, and Scene() is an empty one, in metres with +Y up."""
    __slots__ = ()

    def __init__(self) -> None:
        self._own(allocated(lib.kiln_scene_create(None)))

    def _own(self, pointer: Any) -> None:
        super().__init__(Store(pointer), None, lambda struct: struct)

    @classmethod
    def _of(cls, pointer: Any) -> Scene:
        scene = cls.__new__(cls)
        scene._own(pointer)
        return scene

    def _edit(self, function: Any, *arguments: Any, renumbers: tuple[str, ...] = ()) -> None:
        self._store.edit(lambda: call(function, self._store.pointer, *arguments), renumbers)

    def __repr__(self) -> str:
        return (f"<Scene of {self.node_count} nodes, {self.mesh_count} meshes and "
                f"{self.clip_count} clips>")

    def copy(self) -> Scene:
        """A scene that shares no memory with this one."""
        return Scene._of(self._store.clone())

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Scene:
        return self.copy()

    @property
    def warnings(self) -> list[ModelWarning]:
        """Those of the load and of the edits so far."""
        return self._store.warnings()

    def validate(self) -> None:
        """Raises Error if a value breaks a rule. Edits, poses and saves do this by themselves."""
        self._store.validate()

    def info(self) -> dict[str, Any]:
        """What `meshkiln info --json` prints."""
        pieces: list[bytes] = []

        def write(user: object, text: int, size: int) -> bool:
            pieces.append(ctypes.string_at(text, size))
            return True

        # The text is not terminated, so it must not be taken as a char pointer.
        writer = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_void_p,
                                  ctypes.c_size_t)(write)
        declared_type: Any = lib.kiln_write_info.argtypes[2]
        with self._store.lock:
            self.validate()
            call(lib.kiln_write_info, self._store.pointer, None, ctypes.cast(writer, declared_type),
                 None)
        return dict(json.loads(b"".join(pieces)))

    def _save(self, function: Any, path: Path, options: SaveOptions) -> Any:
        found: list[ModelWarning] = []
        struct = _model.SAVE_OPTS.to_c(options)
        set_callback(struct, "warn", lambda user, warning: found.append(warning_of(warning[0])))
        try:
            with self._store.lock:
                return function(self._store.pointer, PATH.to_c(path), struct)
        finally:
            issue(found)

    def save(self, path: Path, **options: Unpack[SaveOptions]) -> None:
        """Writes the file and its companions. A failure leaves earlier files as they were."""
        self._save(lambda *arguments: call(lib.kiln_save_file, *arguments), path, options)

    def to_bytes(self, path: Path, **options: Unpack[SaveOptions]) -> dict[str, bytes]:
        """The files that save() would write, by their paths, with the main file first."""
        def collect(*arguments: Any) -> dict[str, bytes]:
            saved = call(lib.kiln_save_memory, *arguments)
            try:
                return {PATH.from_c(file.path):
                        (ctypes.c_char * file.size).from_address(file.data).raw
                        for file in saved[0].files[:saved[0].count]}
            finally:
                lib.kiln_saved_files_free(saved)
        return dict(self._save(collect, path, options))

    def _take(self, function: Any, other: Scene, *arguments: Any) -> None:
        """The library consumes the scene that it adds, so it gets a copy."""
        copy = other.copy()
        self._store.edit(
            lambda: call(function, self._store.pointer, copy._store.give_up(), *arguments))

    def merge(self, other: Scene, *, clips_only: bool = False, clip_name: str | None = None,
              joint_map: Mapping[str, str] | None = None) -> dict[str, str]:
        """Adds the clips of `other`, fitted to this skeleton; or all of it, if it is unrelated.

        `clip_name` renames its only clip. `joint_map` corrects pairs, from its joints to these.
        Returns the pairs that were used. `other` is unchanged.
        """
        used: dict[str, str] = {}

        def report(user: object, pair: Any) -> bool:
            used[TEXT.from_c(getattr(pair[0], "from"))] = TEXT.from_c(pair[0].to)
            return True

        options = merge_options(joint_map)
        options.clips_only = bool(clips_only)
        options.clip_name = None if clip_name is None else TEXT.to_c(clip_name)
        set_callback(options, "report_pair", report)
        self._take(lib.kiln_merge, other, options)
        return used

    def append(self, other: Scene) -> None:
        """Adds all of `other` as it is, with nothing converted or retargeted."""
        self._take(lib.kiln_append, other)

    def humanoid(self) -> dict[str, Node]:
        """The joints of the first humanoid by VRM's names, such as "hips"; empty without one."""
        found = _native.kiln_humanoid()
        with self._store.lock:
            self.validate()
            call(lib.kiln_find_humanoid, self._store.pointer, found)
            return {TEXT.from_c(lib.kiln_bone_name(bone)): self.nodes[int(node)]
                    for bone, node in enumerate(found.joints) if found.found and node != NONE}

    def pose(self, clip: Clip | int | str | None = None, time: float = 0) -> Pose:
        """The pose of a clip at a time in seconds, or the rest pose.

        This copies the scene, so for many times call sample() on one pose.
        """
        with self._store.lock:
            pose = Pose(self._store, self._store.edit_count, self.copy())
            pose.sample(clip, time)
        return pose

    def set_root_motion(self, mode: RootMotion, *, follow_path: bool = False) -> None:
        """Removes the travel of all clips ("in_place"), or moves it to a new joint ("root")."""
        self._edit(lib.kiln_set_root_path if follow_path else lib.kiln_set_root_motion,
                   choice(_native.ROOT_MOTION).to_c(mode),
                   renumbers=("nodes",) if mode == "root" else ())

    def reduce_clips(self, metres: float, *, jobs: int = 0) -> Reduction:
        """Drops keys of all clips while no node moves by more than this."""
        result = _native.kiln_reduction()
        self._edit(lib.kiln_reduce_clips, float(metres), COUNT.to_c(jobs), result)
        return reduction_of(result)

    def compute_normals(self) -> None:
        """For the meshes that lack them. Vertices are split at sharp edges."""
        self._edit(lib.kiln_compute_normals)

    def compute_tangents(self) -> None:
        """MikkTSpace's, for the meshes that have normals and UVs but no tangents."""
        self._edit(lib.kiln_compute_tangents)

    def optimize(self, order: Order = "drawing") -> None:
        """Reorders triangles and vertices, and removes what is repeated or has no effect."""
        self._edit(lib.kiln_optimize, choice(_native.ORDER).to_c(order),
                   renumbers=("meshes", "materials", "images"))

    def simplify(self, ratio: float) -> None:
        """Keeps about this part of the triangles."""
        self._edit(lib.kiln_simplify, float(ratio))

    def compress_textures(self, **options: Unpack[TextureOptions]) -> None:
        """Shrinks and re-encodes the images that materials use."""
        self._edit(lib.kiln_compress_textures, _model.TEXTURE_OPTS.to_c(options),
                   renumbers=("images",))

    def add_material(self, name: str = "") -> Material:
        with self._store.lock:
            index = lib.kiln_add_material(self._store.pointer, TEXT.to_c(name))
            return self.materials[int(allocated(index, NONE))]

    def add_node(self, name: str = "", *, parent: Node | int | str | None = None,
                 mesh: Mesh | int | str | None = None) -> Node:
        with self._store.lock:
            mesh_index = self.meshes._index_of(mesh)
            index: int = allocated(lib.kiln_add_node(
                self._store.pointer, TEXT.to_c(name), self.nodes._index_of(parent)), NONE)
            self._store.struct.nodes[index].mesh = mesh_index
            return self.nodes[index]

    def add_mesh(self, positions: ArrayLike, faces: ArrayLike, *, name: str = "",
                 material: Material | int | str | None = None, normals: ArrayLike | None = None,
                 uvs: ArrayLike | None = None, colors: ArrayLike | None = None,
                 smooth: bool = False) -> Mesh:
        """Triangulates `faces`, which has a row of vertex indices for each polygon.

        Vertices may be renumbered. The mesh is part of the model once a node has it.
        """
        points = array_of(positions, np.float32, (-1, 3), "positions")
        corners = array_of(faces, np.uint32, (-1, -1), "faces")
        arrays = {"positions": points, "indices": corners,
                  "face_sizes": np.full(len(corners), corners.shape[1], np.uint32)}
        for key, values, width in (("normals", normals, 3), ("uvs", uvs, 2), ("colors", colors, 4)):
            if values is not None:
                arrays[key] = array_of(values, np.float32, (len(points), width), key)
        polygons = _native.kiln_polygons(
            name=TEXT.to_c(name), vertex_count=COUNT.to_c(len(points)),
            face_count=COUNT.to_c(len(corners)), smooth=bool(smooth),
            **{key: array.ctypes.data for key, array in arrays.items()})
        with self._store.lock:
            index: int = call(lib.kiln_add_mesh, self._store.pointer, polygons,
                              self.materials._index_of(material), failure=NONE)
            return self.meshes[index]
