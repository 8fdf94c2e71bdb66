/* COLLADA's metadata, filters, and animated properties. */
#include "support/support.h"

#define VISIBLE "extensions/KHR_node_visibility/visible"

/* The track of the first clip with this path. */
static const kiln_pointer_track *track_of(const kiln_scene *scene, const char *path)
{
    assert_true(scene->clip_count > 0);
    for (uint32_t i = 0; i < scene->clips[0].pointer_track_count; i++) {
        if (strcmp(scene->clips[0].pointer_tracks[i].path, path) == 0) {
            return &scene->clips[0].pointer_tracks[i];
        }
    }
    fail_with("no track animates %s", path);
}

static const float *last_values(const kiln_pointer_track *track)
{
    return track->values + (size_t)(track->key_count - 1) * track->width;
}

#define LIGHT                                                                                      \
    "<library_lights><light id='l'><technique_common><point><color sid='c'>1 1 1</color>"          \
    "</point></technique_common></light></library_lights>"
#define LIGHT_NODE "<node><instance_light url='#l'/></node>"

static const kiln_scene *load_animated(const char *libraries, const char *nodes, const char *target,
                                       const char *values)
{
    const char *animation =
        dae_animation("a", (dae_keys){.target = target, .times = "0 2", .values = values});
    return load_text(dae_document(text_of("%s%s", libraries, animation), nodes));
}

TEST(collada_channels_animate_cameras_lights_materials_and_visibility)
{
    const char *camera =
        "<library_cameras><camera id='c'><optics><technique_common><perspective>"
        "<yfov sid='f'>90</yfov></perspective></technique_common></optics></camera>"
        "</library_cameras>";
    const kiln_scene *zoom =
        load_animated(camera, "<node><instance_camera url='#c'/></node>", "c/f", "90 45");
    expect_numbers(track_of(zoom, "perspective/yfov")->values, M_PI / 2, M_PI / 4);
    expect_no_warnings(zoom);
    expect_numbers(last_values(track_of(load_animated(LIGHT, LIGHT_NODE, "l/c.G", "1 0"), "color")),
                   1, 0, 1);
    const char *material =
        dae_material("", "<phong><diffuse><color sid='d'>1 1 1 1</color></diffuse></phong>");
    const kiln_scene *painted =
        load_animated(material, DAE_PAINTED_NODE, "effect/d", "1 1 1 1  0 0.5 0 1");
    expect_numbers(last_values(track_of(painted, "pbrMetallicRoughness/baseColorFactor")), 0, 0.5,
                   0, 1);
    const char *node =
        "<node id='n'><extra><technique><visibility sid='v'>1</visibility></technique>"
        "</extra></node>";
    const kiln_pointer_track *visible = track_of(load_animated("", node, "n/v", "1 0"), VISIBLE);
    expect_numbers(visible->times, 0, 1, 2);
    expect_numbers(visible->values, 1, 0, 0);
}

TEST(a_collada_channel_on_a_property_with_no_counterpart_is_named)
{
    const char *light = replaced(LIGHT, "</point>", "<zfar sid='z'>1</zfar></point>");
    const kiln_scene *scene = load_animated(light, LIGHT_NODE, "l/z", "1 2");
    expect_warning(scene, KILN_WARNING_DROPPED, "\"l/z\"");
    assert_int_equal(scene->clip_count, 0);
}

TEST(collada_user_properties_and_copyright_are_kept)
{
    const char *node =
        "<node><extra><technique><user_properties>a = \"1\"</user_properties>"
        "<param sid='on' type='bool'>1</param><param name='v' type='float3'>1 2 3.5</param>"
        "<param name='s' type='string'>7</param></technique></extra></node>";
    const kiln_scene *scene = load_text(dae_with_asset(
        dae_document("", node), "<contributor><copyright>CC-BY</copyright></contributor>"));
    assert_string_equal(
        scene->nodes[0].metadata.extras,
        "{\"user_properties\":\"a = \\\"1\\\"\",\"on\":true,\"v\":[1,2,3.5],\"s\":\"7\"}");
    assert_string_equal(scene->copyright, "CC-BY");
}

TEST(a_unit_on_a_collada_node_with_no_id_gets_a_warning)
{
    expect_warning(load_text(dae_document("", "<node><asset><unit meter='0.01'/></asset></node>")),
                   KILN_WARNING_DROPPED, "unit");
}

TEST(collada_from_blender_has_metals_and_watts)
{
    const char *material =
        dae_material("", "<lambert><reflectivity><float>0.5</float></reflectivity></lambert>");
    const char *document = dae_document(text_of("%s" LIGHT, material), DAE_PAINTED_NODE LIGHT_NODE);
    const kiln_scene *scene = load_text(dae_with_asset(
        document, "<contributor><authoring_tool>Blender 3.4.1</authoring_tool></contributor>"));
    expect_near(scene->materials[0].metallic, 0.5);
    expect_near(scene->lights[0].intensity, 683 / (4 * M_PI));
    expect_near(load_text(document)->materials[0].metallic, 0);
}

static const kiln_scene *load_textured(const char *sampler, const char *shader)
{
    const char *parameter = text_of(
        "<newparam sid='s'><sampler2D><source>i</source>%s</sampler2D></newparam>", sampler);
    const char *images = text_of("%s%s", dae_image("i", write_blob("red.png", png_of_color(RED))),
                                 dae_image("j", "other.png"));
    const char *phong =
        text_of("<phong><diffuse><texture texture='s'/></diffuse>%s</phong>", shader);
    return load_text(
        dae_document(text_of("%s%s", images, dae_material(parameter, phong)), DAE_PAINTED_NODE));
}

TEST(a_collada_sampler_keeps_its_nearest_filters)
{
    const kiln_texture *map =
        load_textured("<minfilter>NEAREST</minfilter><magfilter>NEAREST</magfilter>", "")
            ->materials[0]
            .maps;
    assert_true(map->pixelated);
    assert_int_equal(map->min_filter, KILN_FILTER_NEAREST);
    assert_false(
        load_textured("<magfilter>LINEAR</magfilter>", "")->materials[0].maps[0].pixelated);
}

TEST(a_collada_texture_that_is_not_used_gets_a_warning_unless_it_repeats_the_diffuse_one)
{
    expect_no_warnings(load_textured("", "<ambient><texture texture='i'/></ambient>"));
    expect_warning(load_textured("", "<ambient><texture texture='j'/></ambient>"),
                   KILN_WARNING_DROPPED, "\"other.png\" in <ambient>");
    expect_warning(load_textured("", "<reflective><texture texture='s'/></reflective>"),
                   KILN_WARNING_DROPPED, "<reflective>");
}
