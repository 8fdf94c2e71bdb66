/* FBX user properties, display layers, film gates, and properties that are animated. */
#include "support/fbx.h"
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

static const char *user_properties(const char *class_name, int id, const char *type,
                                   const char *records)
{
    return replaced(fbx_object(class_name, id, "n", type, "", ""), "Properties70: {\n",
                    text_of("Properties70: {\n%s", records));
}

TEST(fbx_user_properties_become_extras_of_their_own_type)
{
    const char *model =
        user_properties("Model", 1, "Null",
                        "P: 'locked','Bool','','A+U',1\nP: 'hits','int','Integer','U',1\nP: "
                        "'hits','int','Integer','U',-40,0,100\n"
                        "P: 'id','ULongLong','','U',9007199254740993\nP: "
                        "'mass','Number','','A+U',0.1,0,1\nP: 'wind','Vector','','A+U',1,2.5,3\n"
                        "P: 'say &quot;','KString','','U','a\\b&lf;\xe9'\nP: 'Lcl Scaling','Lcl "
                        "Scaling','','A',1,1,1\nP: 'currentUVSet','KString','','U','map1'\n");
    assert_string_equal(
        load_text(fbx_document("", model))->nodes[0].metadata.extras,
        "{\"locked\":true,\"hits\":-40,\"id\":9007199254740993,\"mass\":0.1,\"wind\":[1,2.5,3],"
        "\"say \\\"\":\"a\\\\b\\u000aé\"}");
}

TEST(fbx_materials_and_lights_have_extras_but_bookkeeping_makes_none)
{
    const char *tag = "P: 'tag','int','','U',7\nP: 'Maya|base','float','','U',1\n";
    const kiln_scene *scene = load_text(fbx_document(
        "2>1;3>1;4>1",
        user_properties("Model", 1, "Mesh",
                        "P: 'MaxHandle','int','','U',2\nP: 'UDP3DSMAX','KString','','U',''\n"),
        fbx_triangle(""), user_properties("Material", 3, "", tag),
        user_properties("NodeAttribute", 4, "Light", tag)));
    assert_null(scene->nodes[0].metadata.extras);
    assert_string_equal(scene->materials[0].metadata.extras, "{\"tag\":7}");
    assert_string_equal(scene->lights[0].metadata.extras, "{\"tag\":7}");
}

static const kiln_scene *load_layer(const char *parent_properties, const char *layer_properties)
{
    return load_text(fbx_document(
        "2>1;3>1;2>3;1>5", fbx_model(1, "parent", parent_properties), fbx_triangle(""),
        fbx_model(3, "child", ""),
        fbx_object("CollectionExclusive", 5, "layer", "DisplayLayer", layer_properties, "")));
}

TEST(a_display_layer_hides_a_subtree_in_maya_and_only_its_members_in_3ds_max)
{
    assert_false(load_layer("", "Show=1")->nodes[0].hidden);
    assert_true(load_layer("", "Show=0")->nodes[0].hidden);
    const kiln_scene *max = load_layer("MaxHandle=1", "Show=0");
    assert_false(max->nodes[node_named(max, "parent")].hidden);
    assert_true(max->nodes[node_named(max, "parent mesh")].hidden);
    assert_int_equal(max->nodes[node_named(max, "parent")].mesh, KILN_NONE);
}

static const char *attribute_document(const char *type, const char *properties)
{
    return fbx_document("2>1", fbx_model(1, "n", ""),
                        fbx_object("NodeAttribute", 2, "", type, properties, ""));
}

/* The film is 2 by 1 inches, and 1 inch behind the lens. */
#define FILM "ApertureMode=3;FilmWidth=2;FilmHeight=1;FocalLength=25.4;"

TEST(every_gate_fit_picks_its_side_of_the_film)
{
    static const struct {
        int fit;
        double aspect, half_height;
    } cases[] = {
        {0, 4, 0.5}, {1, 4, 0.5}, {2, 4, 0.25}, {3, 4, 0.25},
        {3, 1, 0.5}, {4, 4, 0.5}, {4, 1, 1},    {5, 4, 0.5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *properties =
            text_of(FILM "GateFit=%d;AspectWidth=%g;AspectHeight=1", cases[i].fit, cases[i].aspect);
        expect_near(load_text(attribute_document("Camera", properties))->cameras[0].vertical_fov,
                    2 * atan(cases[i].half_height));
    }
    const char *upright = attribute_document(
        "Camera", "CameraProjectionType=1;GateFit=1;AspectWidth=4;AspectHeight=1");
    expect_near(load_text(upright)->cameras[0].half_height, 15);
}

TEST(blenders_watts_become_candela_and_lux)
{
    const char *point = fbx_from_blender(attribute_document("Light", "Intensity=1000"));
    const char *sun = fbx_from_blender(attribute_document("Light", "Intensity=200;LightType=1"));
    expect_near(load_text(point)->lights[0].intensity, 10 * 683 / (4 * M_PI));
    expect_near(load_text(sun)->lights[0].intensity, 2 * 683);
}

/* The object 3 is connected to the model 1, which has a triangle. `target` is "ID:property". */
static const kiln_scene *load_animated(const char *object, const char *target, fbx_keys keys)
{
    return load_text(fbx_document(text_of(FBX_TAKE_LINKS "2>1;3>1;4>91;5>4:d|X;4>%s", target),
                                  fbx_model(1, "n", ""), fbx_triangle(""),
                                  *object ? object : fbx_model(3, "child", ""), fbx_take(0, 0),
                                  fbx_curve(4, keys)));
}

TEST(animated_fbx_visibility_steps_where_its_curve_passes_one_half)
{
    const kiln_scene *scene =
        load_animated("", "1:Visibility",
                      (fbx_keys){.seconds = "0,1,2", .values = "1,0,0", .flags = FBX_KEY_STEP});
    const kiln_pointer_track *stepped = track_of(scene, VISIBLE);
    assert_int_equal(stepped->interpolation, KILN_STEP);
    expect_numbers(stepped->times, 0, 1, 2);
    expect_numbers(stepped->values, 1, 0, 0);
    expect_no_warnings(scene);
    const kiln_pointer_track *fading = track_of(
        load_animated("", "1:Visibility", (fbx_keys){.seconds = "0,2", .values = "0,1"}), VISIBLE);
    expect_numbers(fading->times, 0, 1, 2);
    expect_numbers(fading->values, 0, 1, 1);
    assert_int_equal(
        load_animated("", "1:Visibility", (fbx_keys){.seconds = "0,2", .values = "1,1"})
            ->clip_count,
        0);
}

TEST(an_animated_focal_length_gives_the_field_of_view_between_its_keys)
{
    const char *camera = fbx_object("NodeAttribute", 3, "", "Camera", FILM, "");
    const kiln_scene *scene =
        load_animated(camera, "3:FocalLength", (fbx_keys){.seconds = "0,2", .values = "25.4,50.8"});
    const kiln_pointer_track *track = track_of(scene, "perspective/yfov");
    assert_int_equal(scene->clips[0].pointer_track_count, 1);
    assert_true(track->key_count > 4);
    for (uint32_t i = 0; i < track->key_count; i++) {
        expect_near(track->values[i], 2 * atan(0.5 / (1 + track->times[i] / 2)));
    }
}

TEST(fbx_lights_and_materials_are_animated_through_pointers)
{
    const fbx_keys keys = {.seconds = "0,1", .values = "0,0.5"};
    const char *light = fbx_object("NodeAttribute", 3, "", "Light", "Color=1,0.25,1", "");
    const char *material = fbx_object("Material", 3, "", "", "DiffuseColor=1,1,0;Opacity=1", "");
    expect_numbers(track_of(load_animated(light, "3:Intensity", keys), "intensity")->values, 0,
                   0.005);
    expect_numbers(last_values(track_of(load_animated(light, "3:Color", keys), "color")), 0.5, 0.25,
                   1);
    const char *base = "pbrMetallicRoughness/baseColorFactor";
    expect_numbers(last_values(track_of(load_animated(material, "3:DiffuseColor", keys), base)),
                   0.5, 1, 0, 1);
    expect_numbers(
        last_values(track_of(load_animated(material, "3:EmissiveColor", keys), "emissiveFactor")),
        0.5, 0, 0);
    const kiln_scene *fading = load_animated(material, "3:TransparencyFactor", keys);
    expect_numbers(last_values(track_of(fading, base)), 1, 1, 0, 0.5);
    assert_int_equal(fading->materials[0].alpha_mode, KILN_ALPHA_BLEND);
}

TEST(blenders_orthographic_size_is_in_metres_and_fits_the_longer_side)
{
    const char *document = attribute_document(
        "Camera", "CameraProjectionType=1;OrthoZoom=6;GateFit=2;AspectWidth=3;AspectHeight=5");
    expect_near(load_text(fbx_from_blender(fbx_with_settings(document, "UnitScaleFactor=1")))
                    ->cameras[0]
                    .half_height,
                3);
}
