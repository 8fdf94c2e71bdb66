"""Files with very many of one thing. Each function takes how many, and gives the file's text."""

import base64
import json
import math
import struct
from collections.abc import Callable

CORNERS = (0, 0, 0, 1, 0, 0, 0, 1, 0)


def numbered(count: int, pattern: str) -> str:
    """`pattern` that often, with its number in place of each @."""
    return "".join(pattern.replace("@", str(1_000_000 + i)) for i in range(count))


def gltf(**members: object) -> str:
    data = struct.pack("<11f", *CORNERS, 0, 1)
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    floats = {"bufferView": 0, "componentType": 5126}
    return json.dumps({
        "asset": {"version": "2.0"}, "buffers": [{"uri": uri, "byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [floats | {"type": "VEC3", "count": 3}, floats | {"type": "VEC3", "count": 2},
                      floats | {"type": "SCALAR", "count": 2, "byteOffset": 36}],
        "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    } | members)


def gltf_nodes(count: int) -> str:
    return gltf(nodes=[{"name": "same", "mesh": 0}] * count)


def gltf_materials(count: int) -> str:
    parts = [{"attributes": {"POSITION": 0}, "material": i} for i in range(count)]
    return gltf(materials=[{"name": "same"}] * count, meshes=[{"primitives": parts}])


def gltf_clips(count: int) -> str:
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    clip = {"name": "same", "samplers": [{"input": 2, "output": 1}], "channels": [channel]}
    return gltf(animations=[clip] * count)


def fbx(objects: str, links: str) -> str:
    return ("; FBX 7.4.0 project file\nFBXHeaderExtension: { FBXVersion: 7400 }\nObjects: {\n"
            'Geometry: 9, "Geometry::", "Mesh" { Vertices: 0,0,0,1,0,0,0,1,0\n'
            f"PolygonVertexIndex: 0,1,-3 }}\n{objects}}}\nConnections: {{\n{links}}}\n")


FBX_NODE = 'Model: 1@, "Model::same", "Mesh" {}\n'
FBX_NODE_LINKS = 'C: "OO",1@,0\nC: "OO",9,1@\n'


def fbx_nodes(count: int) -> str:
    return fbx(numbered(count, FBX_NODE), numbered(count, FBX_NODE_LINKS))


def fbx_materials(count: int) -> str:
    return fbx(numbered(count, FBX_NODE + 'Material: 2@, "Material::same", "" {}\n'),
               numbered(count, FBX_NODE_LINKS + 'C: "OO",2@,1@\n'))


def fbx_clips(count: int) -> str:
    take = ('AnimationStack: 2@, "AnimStack::same", "" {}\nAnimationLayer: 3@, "", "" {}\n'
            'AnimationCurveNode: 4@, "", "" {}\n'
            'AnimationCurve: 5@, "", "" { KeyTime: 0,1539538600\nKeyValueFloat: 1,2 }\n')
    links = ('C: "OO",3@,2@\nC: "OO",4@,3@\nC: "OP",5@,4@,"d|X"\n'
             'C: "OP",4@,1@,"Lcl Translation"\n')
    return fbx(numbered(count, FBX_NODE + take), numbered(count, FBX_NODE_LINKS + links))


def dae_source(name: str, values: str, params: str) -> str:
    count = len(values.split())
    return (f'<source id="{name}"><float_array id="{name}-a" count="{count}">{values}</float_array>'
            f'<technique_common><accessor source="#{name}-a" count="{count // len(params)}" '
            f'stride="{len(params)}">'
            + "".join(f'<param name="{param}" type="float"/>' for param in params)
            + "</accessor></technique_common></source>")


def dae(libraries: str, nodes: str) -> str:
    return ('<COLLADA version="1.4.1"><library_geometries><geometry id="g"><mesh>'
            + dae_source("p", " ".join(map(str, CORNERS)), "XYZ")
            + '<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>'
            '<triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/>'
            f"<p>0 1 2</p></triangles></mesh></geometry></library_geometries>{libraries}"
            f'<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene>'
            '</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>')


def dae_nodes(count: int) -> str:
    return dae("", '<node id="same" name="same"><instance_geometry url="#g"/></node>\n' * count)


def dae_materials(count: int) -> str:
    materials = '<material id="m@" name="same"><instance_effect url="#e"/></material>\n'
    node = ('<node><instance_geometry url="#g"><bind_material><technique_common>'
            '<instance_material symbol="s" target="#m@"/>'
            "</technique_common></bind_material></instance_geometry></node>\n")
    return dae('<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert/>'
               "</technique></profile_COMMON></effect></library_effects>"
               f"<library_materials>{numbered(count, materials)}</library_materials>",
               numbered(count, node))


def dae_clips(count: int) -> str:
    clip = ('<animation_clip name="same" start="0" end="1"><instance_animation url="#a"/>'
            "</animation_clip>\n")
    return dae('<library_animations><animation id="a">' + dae_source("t", "0 1", "T")
               + dae_source("x", "0 1", "X") + '<sampler id="k"><input semantic="INPUT" '
               'source="#t"/><input semantic="OUTPUT" source="#x"/></sampler>'
               '<channel source="#k" target="n/at.X"/></animation></library_animations>'
               f"<library_animation_clips>{clip * count}</library_animation_clips>",
               '<node id="n"><translate sid="at">0 0 0</translate></node>')


def obj_objects(count: int) -> str:
    return "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + numbered(count, "o part @\nusemtl paint @\nf 1 2 3\n")


def obj_star(count: int) -> str:
    angles = ((2 * math.pi * i / count, 1000 if i % 2 else 400) for i in range(count))
    return ("".join(f"v {r * math.cos(a):.4f} {r * math.sin(a):.4f} 0\n" for a, r in angles)
            + "f " + " ".join(map(str, range(1, count + 1))) + "\n")


def scene_entities(count: int) -> str:
    side = math.isqrt(count)
    return ("meshkiln: 1\nshadows: false\nprefabs:\n"
            "  top: {shape: cube, scale: 0.6, spin: [0, 90, 0], material: {color: orange}}\n"
            "entities:\n" + "".join(f"- {{prefab: top, position: [{i % side}, 0, {i // side}]}}\n"
                                    for i in range(count)))


def overkill_entities(count: int) -> str:
    entity = ("entity: e@\nmodel: _\nposition: 1 0 0\nrotation: 0 0 0\nscale: 1 1 1\n"
              "velocity: 0 1 0\nangleVelocity: 0 0 0\n")
    return (f"cameras: 0\nentities: {count}\n{numbered(count, entity)}pointlights: 0\nhasSun: 0\n"
            "relations: 0\n")


FBX_TRIANGLE = "Vertices: 0,0,0,1,0,0,0,1,0 PolygonVertexIndex: 0,1,-3\n"


def fbx_template(count: int) -> str:
    """Many nodes that share a template of many properties."""
    properties = numbered(count, 'P: "p@","","","",1\n')
    return (fbx_nodes(count) + 'Definitions: { ObjectType: "Model" { PropertyTemplate: "" {'
            f" Properties70: {{ {properties} }} }} }} }}\n")


def fbx_6100_shapes(count: int) -> str:
    return ('FBXHeaderExtension: { FBXVersion: 6100 } Objects: { Model: "Model::n","Mesh" {'
            " Properties60: {" + numbered(count, 'Property: "s@","Number","A",5\n') + "}"
            + FBX_TRIANGLE + numbered(count, 'Shape: "s@" { Indexes: 0 Vertices: 1,0,0 }\n')
            + "} } Connections: {} Takes: {}\n")


def fbx_5000_models(count: int) -> str:
    return ("; FBX 5.0.0 project file\n" + numbered(count, 'Model: "n@" { Type: "Null" }\n')
            + 'Takes: { Take: "t" {' + numbered(count, 'Model: "n@" { Channel: "Transform" {} }\n')
            + "} }\n")


def fbx_skins(count: int) -> str:
    """Many skinned meshes below the bone that they share."""
    shared = ('Model: 1,"Model::bone","LimbNode" {} Deformer: 3,"","Skin" {}\n'
              'Deformer: 4,"","Cluster" { Indexes: 0 Weights: 1\n'
              "Transform: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }\n")
    mesh = FBX_NODE + 'Geometry: 2@,"","Mesh" {' + FBX_TRIANGLE + "}\n"
    links = numbered(count, 'C: "OO",1@,1 C: "OO",2@,1@ C: "OO",3,2@\n')
    return fbx(shared + numbered(count, mesh), 'C: "OO",4,3 C: "OO",1,4\n' + links)


def dae_primitives(count: int) -> str:
    """Many primitives and sources in one mesh."""
    triangles = ('<triangles><input semantic="VERTEX" source="#v"/>'
                 '<input semantic="NORMAL" source="#n"/><p>0 1 2</p></triangles>\n')
    sources = dae_source("n", "0 0 1 " * count, "XYZ") + numbered(count, '<source id="s@"/>')
    return dae_nodes(1).replace("</mesh>", sources + triangles * count + "</mesh>")


def dae_channels(count: int) -> str:
    """Many channels that find their nodes by sid."""
    channels = numbered(count, '<channel source="#s1" target="root/n@/t.X"/>\n')
    nodes = numbered(count, '<node id="same" sid="n@"><translate sid="t">0 0 0</translate></node>')
    return dae("<library_animations><animation>" + dae_source("t", "0 1", "T")
               + '<sampler id="s1"><input semantic="INPUT" source="#t"/>'
               f'<input semantic="OUTPUT" source="#t"/></sampler>{channels}</animation>'
               "</library_animations>", f'<node id="root">{nodes}</node>')


def obj_missing_libraries(count: int) -> str:
    return ("v 0 0 0\nv 1 0 0\nv 0 1 0\n"
            + numbered(count, "mtllib l@.mtl\nusemtl m@\nf 1 2 3\n"))


def obj_hub(count: int) -> str:
    """Smooth faces that all meet in one position."""
    return "v 0 0 0\ns 1\n" + numbered(count, "v 1 @ 0\nv 1 0 @\nvt @ 0\nf 1/-1 -2/1 -1/1\n")


def md5_shared_weights(count: int) -> str:
    return ('MD5Version 10 numJoints 1 numMeshes 1 joints { "j" -1 ( 0 0 0 ) ( 0 0 0 ) }\n'
            f"mesh {{ numverts {count} " + numbered(count, f"vert 0 ( @ 0 ) 0 {count}\n")
            + f"numtris 1 tri 0 0 1 2 numweights {count} "
            + "weight 0 0 1 ( 1 0 0 )\n" * count + "}\n")


# Each with the count in `info --json` that shows that all of them were read, if there is one.
KINDS: dict[str, tuple[Callable[[int], str], str | None]] = {
    "glTF nodes": (gltf_nodes, "nodes"),
    "glTF materials": (gltf_materials, "materials"),
    "glTF clips": (gltf_clips, "clips"),
    "FBX nodes": (fbx_nodes, "nodes"),
    "FBX materials": (fbx_materials, "materials"),
    "FBX clips": (fbx_clips, "clips"),
    "FBX template properties": (fbx_template, "nodes"),
    "FBX 6100 shapes": (fbx_6100_shapes, None),
    "FBX 5000 models": (fbx_5000_models, "nodes"),
    "FBX skins": (fbx_skins, "nodes"),
    "COLLADA nodes": (dae_nodes, "nodes"),
    "COLLADA materials": (dae_materials, "materials"),
    "COLLADA clips": (dae_clips, "clips"),
    "COLLADA primitives": (dae_primitives, "triangles"),
    "COLLADA channels": (dae_channels, "nodes"),
    "OBJ objects and materials": (obj_objects, "materials"),
    "OBJ missing libraries": (obj_missing_libraries, "materials"),
    "OBJ faces around one vertex": (obj_hub, "vertices"),
    "MD5 vertices with shared weights": (md5_shared_weights, None),
    "Corners of one star-shaped polygon": (obj_star, "vertices"),
    "Moving entities of a scene": (scene_entities, "nodes"),
    "Moving entities of an Overkill scene": (overkill_entities, "nodes"),
}
