/* What USD's prims become: transforms, meshes, materials, skeletons, cameras and lights. */
#include "support/usd.h"

static const kiln_scene *load_square(const char *attributes, const char *other_prims)
{
    return load_text(
        text_of(USDA "def Mesh \"n\" {\n" USD_SQUARE "%s\n}\n%s", attributes, other_prims));
}

TEST(usd_is_in_centimetres_unless_it_says_otherwise)
{
    const char *stage = "#usda 1.0\n(upAxis = \"Z\")\ndef Mesh \"n\" {" USD_SQUARE "}";
    expect_bounds(shape_at_rest(load_text(stage)), 0, 0, -0.01, 0.01, 0, 0);
}

TEST(usd_transform_operations_apply_from_last_to_first)
{
    const kiln_scene *scene = load_square(
        "float3 xformOp:translate:pivot = (1, 0, 0)\nfloat xformOp:rotateZ = 90\nfloat "
        "xformOp:scaleX = 3\n"
        "uniform token[] xformOpOrder = [\"xformOp:scaleX\", \"xformOp:translate:pivot\", "
        "\"xformOp:rotateZ\", \"!invert!xformOp:translate:pivot\"]",
        "");
    expect_bounds(shape_at_rest(scene), 0, -1, 0, 3, 0, 0);
}

TEST(an_animated_usd_transform_keeps_its_shear_and_whole_turns)
{
    const kiln_scene *scene = load_square(
        "float xformOp:rotateZ.timeSamples = {0: 0, 24: 360}\nfloat3 xformOp:scale = (2, 1, 1)\n"
        "uniform token[] xformOpOrder = [\"xformOp:scale\", \"xformOp:rotateZ\"]",
        "");
    expect_no_warnings(scene);
    const double *world = world_at(scene, "n", 0.125);
    expect_within(world[0], 2 * sqrt(0.5), 1e-3);
    expect_within(world[1], sqrt(0.5), 1e-3);
}

TEST(usd_orientation_purpose_and_visibility_are_kept)
{
    expect_facing(shape_at_rest(load_square("uniform token orientation = \"leftHanded\"", "")), 0,
                  0, -1);
    assert_int_equal(load_square("uniform token purpose = \"proxy\"", "")->mesh_count, 0);
    const kiln_scene *scene =
        load_square("token visibility.timeSamples = {0: \"invisible\", 12: \"inherited\"}", "");
    assert_true(scene->nodes[0].hidden);
    expect_numbers(scene->clips[0].pointer_tracks[0].times, 0, 0.5);
    expect_numbers(scene->clips[0].pointer_tracks[0].values, 0, 1);
}

TEST(usd_shapes_have_their_size_axis_and_outward_faces)
{
    const struct {
        const char *prim;
        double extent[3], volume;
    } cases[] = {
        {"Cube \"n\" {double size = 4}", {2, 2, 2}, 64},
        {"Sphere \"n\" {double radius = 2}", {2, 2, 2}, 32 * M_PI / 3},
        {"Cylinder \"n\" {double height = 6\nuniform token axis = \"X\"}", {3, 1, 1}, 6 * M_PI},
        {"Cone \"n\" {double height = 6\nuniform token axis = \"Y\"}", {1, 3, 1}, 2 * M_PI},
        {"Capsule \"n\" {double radius = 1}", {1, 1, 1.5}, 7 * M_PI / 3},
        {"Plane \"n\" {double width = 6\nuniform token axis = \"Y\"}", {3, 0, 1}, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shape whole = shape_at_rest(load_text(text_of(USDA "def %s", cases[i].prim)));
        const double *half = cases[i].extent;
        expect_bounds(whole, -half[0], -half[1], -half[2], half[0], half[1], half[2]);
        double volume = 0;
        for (size_t k = 0; k < 3 * whole.count; k++) {
            const placed_triangle *face = &whole.triangles[k / 3];
            volume += face->corners[0][k % 3] * face->normal[k % 3] * face->area / 3;
        }
        expect_within(volume, cases[i].volume, 0.02);
    }
}

TEST(a_usd_point_instancer_places_its_prototypes)
{
    const kiln_scene *scene = load_text(
        USDA "def PointInstancer \"p\" {rel prototypes = [</p/a>]\nint[] protoIndices = [0, 0, 0]\n"
             "point3f[] positions = [(5, 0, 0), (9, 9, 9), (0, 5, 0)]\nint64[] invisibleIds = [1]\n"
             "float3[] scales = [(1, 1, 1), (1, 1, 1), (2, 2, 2)]\n"
             "quath[] orientations = [(0, 0, 0, 1), (1, 0, 0, 0), (1, 0, 0, 0)]\n"
             "def Mesh \"a\" {" USD_SQUARE "}}");
    assert_int_equal(scene->mesh_count, 1);
    expect_bounds(shape_at_rest(scene), 0, -1, 0, 5, 7, 0);
}

#define SHADER(name, id, inputs)                                                                   \
    "def Shader \"" name "\" {uniform token info:id = \"" id "\"\n" inputs "}\n"
#define MATERIAL(name, inputs, shaders)                                                            \
    "def Material \"" name "\" {token outputs:surface.connect = </" name                           \
    "/s.outputs:surface>\n" SHADER("s", "UsdPreviewSurface", inputs) shaders "}\n"

TEST(a_usd_preview_surface_keeps_its_textures_channels_and_transform)
{
    write_blob("maps/a.png", png_of_color(RED));
    const kiln_scene *scene = load_square(
        "rel material:binding = </m>\ntexCoord2f[] primvars:other = [(0, 0)]\n"
        "texCoord2f[] primvars:map = [(0.25, 0), (1, 1)] (interpolation = \"faceVarying\")\n"
        "int[] primvars:map:indices = [1, 0, 1, 1]",
        MATERIAL("m",
                 "color3f inputs:diffuseColor.connect = </m/t.outputs:rgb>\n"
                 "float inputs:opacity.connect = </m/t.outputs:a>\nfloat inputs:opacityThreshold = "
                 "0.25\n"
                 "float inputs:roughness.connect = </m/t.outputs:g>\n"
                 "float inputs:metallic.connect = </m.inputs:metal>",
                 "float inputs:metal = 0.75\n" SHADER(
                     "t", "UsdUVTexture",
                     "asset inputs:file = @maps/a.png@\ntoken inputs:wrapT = \"mirror\"\n"
                     "float4 inputs:scale = (1, 0.5, 1, 1)\nfloat2 inputs:st.connect = "
                     "</m/x.outputs:result>") SHADER("x", "UsdTransform2d",
                                                     "float2 inputs:scale = (2, 4)\nfloat2 "
                                                     "inputs:in.connect = </m/r.outputs:result>")
                     SHADER("r", "UsdPrimvarReader_float2", "string inputs:varname = \"map\"")));
    expect_no_warnings(scene);
    const kiln_material *material = material_named(scene, "m");
    const kiln_texture *base = &material->maps[KILN_MAP_BASE_COLOR];
    expect_numbers(material->base_color, 1, 0.5, 1, 1);
    expect_near(material->metallic, 0.75);
    expect_near(material->roughness, 0.5);
    assert_int_equal(material->maps[KILN_MAP_ROUGHNESS].channel, KILN_CHANNEL_GREEN);
    assert_int_equal(material->alpha_mode, KILN_ALPHA_MASK);
    expect_near(material->alpha_cutoff, 0.25);
    assert_string_equal(scene->images[base->image].name, "a.png");
    assert_int_equal(base->wrap[1], KILN_WRAP_MIRROR);
    expect_numbers(base->scale, 2, 4);
    expect_numbers(base->offset, 0, -3);
    const kiln_mesh *mesh = mesh_of(scene, "n");
    assert_int_equal(mesh->uv_set_count, 2);
    expect_numbers(mesh->uvs[base->uv_set] + 2 * vertex_at(mesh, 1, 0, 0), 0.25, 1);
}

TEST(usd_subsets_and_ancestors_bind_materials)
{
    const char *stage =
        USDA "def Xform \"x\" {rel material:binding = </a> (bindMaterialAs = "
             "\"weakerThanDescendants\")\n"
             "def Mesh \"n\" {" USD_SQUARE "int[] faceVertexCounts = [3, 3]\n"
             "int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]\n"
             "def GeomSubset \"s\" {int[] indices = [1]\nrel material:binding = </b>}}}\n" MATERIAL(
                 "a", "", "") MATERIAL("b", "", "");
    shape whole = shape_at_rest(load_text(stage));
    assert_string_equal(triangle_over(whole, 0.9, 0.1)->material->name, "a");
    assert_string_equal(triangle_over(whole, 0.1, 0.9)->material->name, "b");
    whole = shape_at_rest(load_text(replaced(stage, "weaker", "stronger")));
    assert_string_equal(triangle_over(whole, 0.1, 0.9)->material->name, "a");
}

TEST(a_usd_collection_binds_a_material_to_what_it_includes)
{
    const char *stage =
        USDA "def Xform \"x\" {rel material:binding = </a>\n"
             "rel material:binding:collection:k = [</x.collection:k>, </b>]\n"
             "rel collection:k:includes = </x/g>\nrel collection:k:excludes = </x/g/o>\n"
             "def \"g\" {def Mesh \"n\" {" USD_SQUARE "}}}\n" MATERIAL("a", "", "")
                 MATERIAL("b", "", "");
    assert_string_equal(shape_at_rest(load_text(stage)).triangles->material->name, "b");
    stage = replaced(stage, "/g/o", "/g/n");
    assert_string_equal(shape_at_rest(load_text(stage)).triangles->material->name, "a");
}

TEST(usd_display_color_is_a_material_or_vertex_colors)
{
    expect_numbers(
        load_square("color3f[] primvars:displayColor = [(0.5, 0, 1)]", "")->materials->base_color,
        0.5, 0, 1, 1);
    const kiln_mesh *mesh =
        load_square(
            "color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)] "
            "(interpolation = \"vertex\")",
            "")
            ->meshes;
    expect_numbers(mesh->colors + 4 * vertex_at(mesh, 1, 1, 0), 0, 0, 1, 1);
}

TEST(a_usd_blend_shape_passes_through_its_in_between_shape)
{
    const kiln_scene *scene = load_text(
        USDA "def SkelRoot \"r\" {def Skeleton \"s\" {rel skel:animationSource = </r/a>}\n"
             "def SkelAnimation \"a\" {uniform token[] blendShapes = [\"other\", \"b\"]\n"
             "float[] blendShapeWeights.timeSamples = {0: [1, 0], 24: [1, 1]}}\n"
             "def Mesh \"n\" {" USD_SQUARE
             "rel skel:skeleton = </r/s>\nuniform token[] skel:blendShapes = [\"b\"]\n"
             "rel skel:blendShapeTargets = </r/n/b>\ndef BlendShape \"b\" {uniform int[] "
             "pointIndices = [2]\n"
             "uniform vector3f[] offsets = [(0, 0, 1)]\nuniform vector3f[] inbetweens:h = [(0, 0, "
             "4)] (weight = 0.5)}}}");
    const double expected[][2] = {{0.25, 2}, {0.5, 4}, {0.75, 2.5}, {1, 1}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        expect_within(shape_at(scene, 0, expected[i][0]).bounds[5], expected[i][1], 2e-3);
    }
}

TEST(time_samples_of_usd_points_become_morphs)
{
    const kiln_scene *scene = load_square(
        "point3f[] points.timeSamples = {0: [(0,0,0), (1,0,0), (1,1,0), (0,1,0)], "
        "24: [(0,0,2), (1,0,0), (1,1,0), (0,1,0)], 48: [(0,0,8), (1,0,0), (1,1,0), (0,1,0)]}",
        "");
    expect_near(shape_at_rest(scene).bounds[5], 0);
    expect_near(shape_at(scene, 0, 1.5).bounds[5], 5);
}

TEST(usd_cameras_and_lights_are_converted)
{
    const kiln_scene *scene =
        load_text(USDA "def Camera \"c\" {float focalLength = 10\nfloat verticalAperture = "
                       "20\nfloat horizontalAperture = 40}\n"
                       "def SphereLight \"l\" {float inputs:intensity = 10\nfloat inputs:exposure "
                       "= 1\nbool inputs:normalize = 1\n"
                       "float inputs:shaping:cone:angle = 45}");
    expect_near(scene->cameras->vertical_fov, M_PI / 2);
    expect_near(scene->cameras->aspect, 2);
    assert_int_equal(scene->lights->kind, KILN_LIGHT_SPOT);
    expect_near(scene->lights->intensity, 5);
    expect_near(scene->lights->outer_angle, M_PI / 4);
}

TEST(what_usd_has_beyond_meshes_is_named_in_a_warning)
{
    const kiln_scene *scene =
        load_square("rel material:binding = </m>\nuniform token subdivisionScheme = \"loop\"",
                    "def BasisCurves \"a\" {} def Volume \"b\" {} def Xform \"c\" (clips = "
                    "{dictionary default = {}}) {}\n"
                    "def Material \"m\" {token outputs:mtlx:surface.connect = </m/s.outputs:out>}");
    static const char *const words[] = {"curves", "volumes", "value clips", "MaterialX"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        expect_warning(scene, KILN_WARNING_DROPPED, words[i]);
    }
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "control mesh");
}
