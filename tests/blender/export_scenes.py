"""Run in Blender by test_addon.py: installs the add-on, then builds and exports each scene.

A scene NAME goes to WORK/NAME/models/model.yml, and what else was seen to WORK/facts.json.
"""

import json
import math
import sys
from pathlib import Path

import bmesh
import bpy

ADDON, WORK = map(Path, sys.argv[sys.argv.index("--") + 1:])
facts = {}


def select(*objects):
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        each.select_set(each in objects)


def add(name, data, collection=None, **properties):
    added = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(added)
    for key, value in properties.items():
        setattr(added, key, value)
    return added


def mesh_of(points, faces, materials=()):
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata(points, [], faces)
    for material in materials:
        mesh.materials.append(material)
    return mesh


def square(*materials):
    return mesh_of([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [(0, 1, 2, 3)], materials)


def plain(name, colour=(1, 1, 1, 1)):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
    return material


def textured(name, image):
    material = plain(name, (0, 0, 1, 1))
    tree = material.node_tree
    decoy = tree.nodes.new("ShaderNodeTexImage")
    decoy.image = bpy.data.images.new("roughness", 1, 1)
    tree.links.new(decoy.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Roughness"])
    node, reroute = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("NodeReroute")
    node.image = image
    tree.links.new(node.outputs["Color"], reroute.inputs[0])
    tree.links.new(reroute.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def export(name, **options):
    folder = WORK / name / "models"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        bpy.ops.export_scene.overkill(filepath=str(folder / "model.yml"), **options)
    except RuntimeError as error:
        facts[name] = str(error)


def tower():
    """An L of area 3 and perimeter 8, 3 high. The walls unroll to one strip with a seam."""
    outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
    along = [0, 1, 2, 3, 4, 6, 8]
    walls = [(i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6) for i in range(6)]
    image = bpy.data.images.new("bricks", 2, 2)
    image.pixels = [1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0.2, 0.4, 0.6, 1]
    image.pack()
    mesh = mesh_of([(x, y, z) for z in (0, 3) for x, y in outline],
                   walls + [range(5, -1, -1), range(6, 12)],
                   [textured("Wall.001", image), plain("Roof", (1, 0.2159, 0, 1))])
    mesh.polygons[6].material_index = mesh.polygons[7].material_index = 1
    mesh.uv_layers.new(name="selected, but not rendered")
    uvs = mesh.uv_layers.new(name="rendered")
    uvs.active_render = True
    for corner in mesh.loops:
        wall, side = divmod(corner.index, 4)
        x, y, z = mesh.vertices[corner.vertex_index].co
        uvs.data[corner.index].uv = ((along[wall + (side in (1, 2))] / 8, z / 4) if wall < 6
                                     else (x / 2, y / 2))
    colours = mesh.color_attributes.new("paint", "BYTE_COLOR", "CORNER")
    for index, corner in enumerate(colours.data):
        corner.color_srgb = (0.2, 0.4, 0.6, 0.8) if index < 24 else (1, 0, 0, 1)
    built = add("tower", mesh, location=(10, 20, 30))
    add("unselected", square())
    select(built)
    export("tower", write_materials=True)
    export("kept", write_materials=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(WORK / "tower.blend"), copy=True)
    built.location, built.scale, built.rotation_euler = (0, 0, 0), (-2, 1, 1), (0, 0, math.pi / 2)
    export("mirrored")


def normals():
    def ridge():
        mesh = mesh_of([(x, y, 1 - abs(x)) for x in (-1, 0, 1) for y in (0, 1)],
                       [(0, 2, 3, 1), (2, 4, 5, 3)])
        mesh.polygons.foreach_set("use_smooth", [True, True])
        if hasattr(mesh, "use_auto_smooth"):
            mesh.use_auto_smooth, mesh.auto_smooth_angle = True, math.pi
        return mesh

    smooth, sharp, custom = ridge(), ridge(), ridge()
    colours = smooth.color_attributes.new("paint", "FLOAT_COLOR", "POINT")
    for point, colour in zip(smooth.vertices, colours.data):
        colour.color = (0.2159, 7, -1, 0.2) if point.co.z else (0, 0, 0, 1)
    for edge in sharp.edges:
        edge.use_edge_sharp = set(edge.vertices) == {2, 3}
    custom.normals_split_custom_set([(0, 0.6, 0.8)] * 8)
    for name, mesh, scale in [("smooth", smooth, 1), ("sharp", sharp, 1), ("custom", custom, 1),
                              ("stretched", sharp, 2), ("flattened", sharp, 0)]:
        select(add(name, mesh, scale=(1, 1, scale)))
        export(name)


def evaluated():
    add("modified", square(plain("modified"))).modifiers.new("row", "ARRAY").count = 3

    curve = bpy.data.curves.new("curve", "CURVE")
    curve.extrude = 0.5
    curve.materials.append(plain("curve"))
    line = curve.splines.new("POLY")
    line.points.add(1)
    line.points[1].co = (2, 0, 0, 1)
    add("curve", curve)

    text = bpy.data.curves.new("text", "FONT")
    text.body = "I"
    text.materials.append(plain("text"))
    add("text", text)

    ball = bpy.data.metaballs.new("ball")
    ball.elements.new()
    ball.materials.append(plain("ball"))
    add("ball", ball)

    collection = bpy.data.collections.new("prefab")
    add("member", square(plain("member")), collection, location=(0, 0, 1))
    sign = text.copy()
    sign.materials[0] = plain("sign")
    add("sign", sign, collection)
    copies = [add("copy", None, instance_type="COLLECTION", instance_collection=collection,
                  location=(0, 0, z)) for z in (10, 20)]

    scatter = add("scatter", square())
    bpy.context.view_layer.objects.active = scatter
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = scatter.modifiers[0].node_group
    cube, paint, place = (tree.nodes.new("GeometryNode" + kind)
                          for kind in ("MeshCube", "SetMaterial", "InstanceOnPoints"))
    paint.inputs["Material"].default_value = plain("scattered")
    tree.links.new(cube.outputs[0], paint.inputs[0])
    tree.links.new(paint.outputs[0], place.inputs["Instance"])
    tree.links.new(tree.nodes["Group Input"].outputs[0], place.inputs["Points"])
    tree.links.new(place.outputs[0], tree.nodes["Group Output"].inputs[0])

    add("lamp", bpy.data.lights.new("lamp", "POINT"))
    add("wire", mesh_of([(0, 0, 0)], []))
    add("hidden", square(plain("hidden"))).hide_set(True)
    add("disabled", square(plain("disabled")), hide_viewport=True)
    select(copies[0], scatter)
    export("instances")
    export("evaluated", use_selection=False)


def slots():
    for name in ("a.b", "a_b", "A\nb", "../up: #1", "Tré", "no_material"):
        add("named", square(plain(name)))
    add("no slot", square())
    add("empty slot", square(None))
    twice = plain("twice")
    fan = mesh_of([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (-1, 1, 0)],
                  [(0, 1, 2), (0, 2, 3), (0, 3, 4)], [twice, twice])
    fan.polygons.foreach_set("material_index", [0, 1, 9])
    add("fan", fan)
    slot = add("overridden", square(plain("of_mesh"))).material_slots[0]
    slot.link = "OBJECT"
    slot.material = plain("of_object")
    export("slots", use_selection=False, write_materials=True)


def images():
    lost = bpy.data.images.new("lost", 1, 1)
    lost.source, lost.filepath = "FILE", str(WORK / "lost.png")
    deep = bpy.data.images.new("deep", 1, 1, alpha=True, float_buffer=True)
    deep.pixels = [0.2159, 0, 4, 0.2]
    add("lost", square(textured("lost", lost)))
    add("deep", square(textured("deep-RGBA", deep)))
    export("images", use_selection=False, write_materials=True)


def editing():
    edited = add("edited", square())
    edited.modifiers.new("row", "ARRAY").show_in_editmode = False
    select(edited)
    bpy.context.view_layer.objects.active = edited
    bpy.ops.object.mode_set(mode="EDIT")
    for point in bmesh.from_edit_mesh(edited.data).verts:
        point.co.y *= 5
    export("editing")
    facts["mode after export"] = edited.mode
    bpy.ops.wm.save_as_mainfile(filepath=str(WORK / "editing.blend"), copy=True)
    bpy.ops.object.mode_set(mode="OBJECT")


def troubles():
    mesh = square()
    mesh.uv_layers.new().data[2].uv = (3, 1)
    select(add("tiled", mesh, location=(-1e-9, 0, 1e20)))
    export("tiled")
    export("bad shader", shader="a.glsl")
    (WORK / "blocked/models/model.yml").mkdir(parents=True)
    export("blocked")
    mesh.vertices[0].co.x = math.nan
    export("not finite")
    select()
    export("nothing")
    bpy.ops.wm.save_as_mainfile(filepath=str(WORK / "nothing.blend"), copy=True)


def menu_entries():
    return [draw.__module__ for draw in bpy.types.TOPBAR_MT_file_export.draw._draw_funcs]


bpy.ops.preferences.addon_install(filepath=str(ADDON))
bpy.ops.preferences.addon_enable(module=ADDON.stem)
facts["menu when enabled"] = menu_entries()
for scene in (tower, normals, evaluated, slots, images, editing, troubles):
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials])
    scene()
bpy.ops.preferences.addon_disable(module=ADDON.stem)
facts["menu when disabled"] = menu_entries()
(WORK / "facts.json").write_text(json.dumps(facts))
