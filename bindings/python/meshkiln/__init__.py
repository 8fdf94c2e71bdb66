"""Converts, retargets and poses 3D models, with their streams as NumPy arrays.

    scene = meshkiln.load("hero.fbx", "clips/walk.fbx")
    scene.clips["walk"].loop()
    scene.save("hero.glb")
"""

from ._bases import Reduction
from ._errors import Error, ModelWarning
from ._load import FormatInfo, formats, load
from ._model import (AttachedTexture, Attribute, Camera, Clip, FileUse, Image, Light, Limits,
                     LoadOptions, Material, Mesh, Metadata, Morph, Node, PointerTrack, Primitive,
                     SaveOptions, Skin, Space, Subscene, Texture, TextureOptions, Track, Transform,
                     Variant, VariantMapping)
from ._native import VERSION as __version__
from ._pose import Pose
from ._records import Elements
from ._scene import Scene

__all__ = [
    "AttachedTexture", "Attribute", "Camera", "Clip", "Elements", "Error", "FileUse", "FormatInfo",
    "Image", "Light", "Limits", "LoadOptions", "Material", "Mesh", "Metadata", "ModelWarning",
    "Morph", "Node", "PointerTrack", "Pose", "Primitive", "Reduction", "SaveOptions", "Scene",
    "Skin", "Space", "Subscene", "Texture", "TextureOptions", "Track", "Transform", "Variant",
    "VariantMapping", "__version__", "formats", "load",
]
