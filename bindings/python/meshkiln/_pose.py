"""Playing clips and skinning."""

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import allocated
from ._model import Clip, Node, SceneFields
from ._native import lib
from ._records import KEY_TYPES, E, Elements, Store, free_with, view
from ._values import NONE, array_of


def finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return float(value)


class Pose:
    """The transforms and morph weights of a scene at one time. Scene.pose() makes one.

    It has its own copy of the scene, so it does not see later edits. Its arrays are views that
    follow sample() and blend(), and have a row for each node.
    """
    __slots__ = ("_source", "_edit_count", "_scene", "_pointer", "__weakref__")

    def __init__(self, source: Store, edit_count: int, scene: SceneFields) -> None:
        self._source, self._edit_count, self._scene = source, edit_count, scene
        self._pointer = allocated(lib.kiln_pose_create(scene._store.pointer))
        free_with(self, lib.kiln_pose_free, self._pointer)

    def _index_in(self, items: Elements[E], item: E | int | str) -> int:
        if isinstance(item, KEY_TYPES):
            return items[item].index
        if not isinstance(item, items._kind) or item._store is not self._source:
            raise ValueError(f"{item!r} is not one of the posed scene's {items._name}")
        if self._source.edit_count != self._edit_count:
            raise ReferenceError("the scene has been edited since this pose was made; make another")
        return items[item.index].index

    def _view(self, field: Any, *shape: int, read_only: bool = False) -> NDArray[np.float64]:
        address = ctypes.cast(field, ctypes.c_void_p).value or 0
        return view(self, address, np.float64, (len(self._scene.nodes), *shape),
                    read_only=read_only)

    @property
    def translations(self) -> NDArray[np.float64]:
        """Local, like the next two. Call update() after writing to them."""
        return self._view(self._pointer[0].local, 10)[:, 0:3]

    @property
    def rotations(self) -> NDArray[np.float64]:
        """Unit quaternions: x, y, z, w."""
        return self._view(self._pointer[0].local, 10)[:, 3:7]

    @property
    def scales(self) -> NDArray[np.float64]:
        return self._view(self._pointer[0].local, 10)[:, 7:10]

    @property
    def world(self) -> NDArray[np.float64]:
        """Read-only 4 by 4 matrices for column vectors: world[i, :3, 3] is a position."""
        return self._view(self._pointer[0].world, 4, 4, read_only=True)

    def morph_weights(self, node: Node | int | str) -> NDArray[np.float32]:
        """One for each morph of the node's mesh. They may be written."""
        index = self._index_in(self._scene.nodes, node)
        mesh = self._scene.nodes[index].mesh
        return view(self, self._pointer[0].morph_weights[index], np.float32,
                    (mesh.morph_count if mesh else 0,))

    def sample(self, clip: Clip | int | str | None, time: float = 0) -> None:
        """Takes the pose of a clip at a time in seconds; or for None, the rest pose."""
        index = NONE if clip is None else self._index_in(self._scene.clips, clip)
        with self._scene._store.lock:
            lib.kiln_pose_sample(self._pointer, index, finite(time))

    def blend(self, clip: Clip | int | str | None, time: float, weight: float,
              mask: ArrayLike | None = None) -> None:
        """Mixes in another clip's pose. `mask` has a factor of the weight for each node."""
        factors = None if mask is None else array_of(
            mask, np.float32, (len(self._scene.nodes),), "mask")
        other = Pose(self._source, self._edit_count, self._scene)
        other.sample(clip, time)
        with self._scene._store.lock:
            lib.kiln_pose_blend(self._pointer, other._pointer, finite(weight),
                                None if factors is None else factors.ctypes.data)

    def update(self) -> None:
        """Recomputes `world` from the local transforms."""
        with self._scene._store.lock:
            lib.kiln_pose_update(self._pointer)

    def _skin(self, node: Node | int | str, with_normals: bool) -> NDArray[np.float32]:
        item = self._scene.nodes[self._index_in(self._scene.nodes, node)]
        if item.mesh is None or (with_normals and item.mesh.normals is None):
            raise ValueError(f"{item!r} has no {'normals' if item.mesh else 'mesh'}")
        positions = np.empty((item.mesh.vertex_count, 3), np.float32)
        normals = np.empty_like(positions) if with_normals else None
        with self._scene._store.lock:
            allocated(lib.kiln_pose_vertices(self._pointer, item.index, positions.ctypes.data,
                                             None if normals is None else normals.ctypes.data))
        return positions if normals is None else normals

    def positions(self, node: Node | int | str) -> NDArray[np.float32]:
        """A new array of the node's vertices in world space, morphed and skinned."""
        return self._skin(node, False)

    def normals(self, node: Node | int | str) -> NDArray[np.float32]:
        """Likewise its normals."""
        return self._skin(node, True)

    def bounds(self) -> NDArray[np.float64] | None:
        """The lowest and highest corner around all visible vertices; None if there are none."""
        box = np.empty((2, 3))
        with self._scene._store.lock:
            found = lib.kiln_pose_bounds(self._pointer, box[0].ctypes.data, box[1].ctypes.data)
        return box if found else None
