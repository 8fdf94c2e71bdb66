/* What FBX, COLLADA and OBJ have in common: colour spaces, and the mistakes of their exporters. */
#include "support/fbx.h"
#include "support/support.h"

enum { FORMAT_COUNT = 3 };

static const kiln_scene *load_mtl(const char *library)
{
    write_text("a.mtl", library);
    return load_path(write_text("a.obj", "mtllib a.mtl\nusemtl m\n" OBJ_CORNERS "f 1 2 3\n"), NULL);
}

static const kiln_scene *load_fbx_material(const char *properties)
{
    return load_text(fbx_document("2>1;3>1", fbx_model(1, "n", ""), fbx_triangle(""),
                                  fbx_object("Material", 3, "m", "", properties, "")));
}

static const kiln_scene *load_phong(const char *content)
{
    return load_text(
        dae_document(dae_material("", text_of("<phong>%s</phong>", content)), DAE_PAINTED_NODE));
}

TEST(collada_vertex_colours_are_srgb_however_often_their_source_is_used)
{
    const char *triangles =
        "<triangles><input semantic='VERTEX' source='#g-v'/>"
        "<input semantic='COLOR' source='#c' offset='1'/><p>0 0 1 0 2 0</p></triangles>";
    const char *library =
        dae_mesh("g", "0 0 0 1 0 0 0 1 0", dae_source("c", 3, "0.5 1 0"), repeated(triangles, 2));
    const kiln_mesh *mesh =
        load_text(dae_document(library, "<node><instance_geometry url='#g'/></node>"))->meshes;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        expect_numbers(mesh->colors + 4 * v, 0.214041, 1, 0, 1);
    }
}

TEST(the_vertex_colours_of_a_large_scan_are_exact_and_survive_obj)
{
    const kiln_scene *scene = load_text(numbered("v @ 0 0 0.@ 1 0\n", 2000));
    save_scene(scene, "a.obj");
    const kiln_mesh *again = load_path("a.obj", NULL)->meshes;
    for (size_t v = 0; v < again->vertex_count; v++) {
        double srgb = strtod(text_of("0.%.0f", (double)again->positions[3 * v]), NULL);
        expect_numbers(again->colors + 4 * v, srgb > 0 ? pow((srgb + 0.055) / 1.055, 2.4) : 0, 1, 0,
                       1);
    }
}

TEST(a_diffuse_colour_in_bytes_is_read_as_srgb_with_a_warning)
{
    const kiln_scene *scenes[FORMAT_COUNT] = {
        load_mtl("newmtl m\nKd 128 64 32\n"), load_fbx_material("DiffuseColor=128,64,32"),
        load_phong("<diffuse><color>128 64 32 1</color></diffuse>")};
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        expect_numbers(scenes[i]->materials[0].base_color, 0.215861, 0.051269, 0.014444, 1);
        expect_warning(scenes[i], KILN_WARNING_REPAIRED, "0 to 255");
    }
    expect_no_warnings(load_mtl("newmtl m\nKd 1.2 1 1\n"));
}

TEST(a_model_whose_materials_are_all_invisible_gets_a_warning)
{
    const kiln_scene *scenes[FORMAT_COUNT] = {
        load_mtl("newmtl m\nd 0\n"), load_fbx_material("Opacity=0"),
        load_phong("<transparent opaque='A_ONE'><color>1 1 1 0</color></transparent>")};
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        expect_warning(scenes[i], KILN_WARNING_APPROXIMATED, "opacity of 0");
    }
    expect_no_warnings(load_mtl("newmtl m\nd 0.1\n"));
}

TEST(blenders_mtl_has_its_metal_in_the_ambient_colour)
{
    expect_near(
        load_mtl("# Blender 3.4.1\nnewmtl m\nKa 0.7 0.7 0.7\nillum 3\n")->materials[0].metallic,
        0.7);
    expect_near(load_mtl("# Blender 3.4.1\nnewmtl m\nKa 1 1 1\nillum 9\n")->materials[0].metallic,
                0);
    expect_near(load_mtl("newmtl m\nKa 0.7 0.7 0.7\nillum 3\n")->materials[0].metallic, 0);
}

TEST(an_ambient_map_gets_a_warning_unless_it_is_the_diffuse_map)
{
    write_blob("red.png", png_of_color(RED));
    expect_no_warnings(load_mtl("newmtl m\nmap_Ka red.png\nmap_Kd red.png\n"));
    expect_warning(load_mtl("newmtl m\nmap_Ka dirt.png\nmap_Kd red.png\n"), KILN_WARNING_DROPPED,
                   "dirt.png");
}
