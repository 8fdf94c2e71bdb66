#include "support/rigs.h"

uint32_t add_joint(kiln_scene *scene, const char *name, uint32_t parent, double x, double y,
                   double z)
{
    uint32_t node = kiln_add_node(scene, name, parent);
    memcpy(scene->nodes[node].transform.translation, (double[]){x, y, z}, 3 * sizeof(double));
    return node;
}

kiln_scene *new_skeleton(const char *prefix, double size)
{
    static const struct {
        const char *name;
        uint32_t parent;
        double x, y;
    } joints[] = {{"Hips", KILN_NONE, 0, 1}, {"Spine", 0, 0, 0.2},  {"Head", 1, 0, 0.4},
                  {"Thigh", 0, 0.1, -0.1},   {"Shin", 3, 0, -0.45}, {"Foot", 4, 0, -0.45}};
    kiln_scene *scene = kiln_scene_create(NULL);
    assert_non_null(scene);
    for (size_t i = 0; i < COUNT_OF(joints); i++) {
        add_joint(scene, text_of("%s%s", prefix, joints[i].name), joints[i].parent,
                  size * joints[i].x, size * joints[i].y, 0);
    }
    return scene;
}

static kiln_node *add_triangle(kiln_scene *scene, const char *name, kiln_polygons polygons)
{
    static const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    static const uint32_t indices[] = {0, 1, 2};
    polygons.positions = positions;
    polygons.indices = indices;
    polygons.vertex_count = 3;
    polygons.face_count = 1;
    uint32_t node = kiln_add_node(scene, name, KILN_NONE);
    scene->nodes[node].mesh = kiln_add_mesh(scene, &polygons, KILN_NONE, NULL);
    return &scene->nodes[node];
}

kiln_scene *with_skin(kiln_scene *scene)
{
    uint32_t count = scene->node_count;
    uint16_t last = (uint16_t)(count - 1);
    uint32_t skin = kiln_add_skin(scene, "skin", count);
    for (uint32_t i = 0; i < count; i++) {
        scene->skins[skin].joints[i] = i;
    }
    add_triangle(scene, "Body",
                 (kiln_polygons){.influence_count = 1,
                                 .joints = (uint16_t[]){last / 2, last, last},
                                 .weights = (float[]){1, 1, 1}})
        ->skin = skin;
    return scene;
}

kiln_scene *with_morphs(kiln_scene *scene, const char *node, const char *first, const char *second)
{
    uint32_t index = add_triangle(scene, node, (kiln_polygons){0})->mesh;
    kiln_mesh *mesh = &scene->meshes[index];
    mesh->morph_count = 2;
    mesh->morphs = kiln_scene_alloc(scene, 2, sizeof *mesh->morphs);
    for (size_t i = 0; i < 2; i++) {
        mesh->morphs[i] =
            (kiln_morph){.name = i ? second : first,
                         .position_deltas = kiln_scene_alloc(scene, 9, sizeof(float))};
        mesh->morphs[i].position_deltas[i] = 1;
    }
    return scene;
}

static float *floats_in(const char *text, uint32_t *count)
{
    float *numbers = allocate(strlen(text), sizeof *numbers);
    *count = 0;
    for (char *end = NULL; *text; text = end) {
        numbers[(*count)++] = strtof(text, &end);
        assert_true(end > text);
    }
    return numbers;
}

kiln_track *add_keys(kiln_scene *scene, const char *node, kiln_property property, const char *times,
                     const char *values)
{
    uint32_t clip = scene->clip_count ? scene->clip_count - 1 : kiln_add_clip(scene, "take");
    kiln_track track = {.node = node_named(scene, node), .property = property};
    track.values = floats_in(values, &track.key_count);
    track.times = floats_in(times, &track.key_count);
    uint32_t index = kiln_add_track(scene, clip, &track);
    return &scene->clips[clip].tracks[index];
}

kiln_scene *with_turn(kiln_scene *scene, const char *node)
{
    add_keys(scene, node, KILN_ROTATION, "0 1", "0 0 0 1  0 0 0.70710678 0.70710678");
    return scene;
}

kiln_scene *merged(kiln_scene *scene, kiln_scene *other, const kiln_merge_opts *opts)
{
    kiln_merge_opts named = opts ? *opts : (kiln_merge_opts){0};
    kiln_error err = {0};
    named.name = "other.fbx";
    if (!kiln_merge(keep_scene(scene), other, &named, &err) || !kiln_scene_validate(scene, &err)) {
        fail_with("the merge failed: %s", err.message);
    }
    return scene;
}

kiln_scene *load_merged(const char *first, const char *second, const kiln_load_opts *opts)
{
    kiln_error err = {0};
    kiln_scene *scene = kiln_load_files((const char *[]){first, second}, 2, opts, NULL, &err);
    if (!scene) {
        fail_with("the load failed: %s", err.message);
    }
    return keep_scene(scene);
}

const char *clip_names(const kiln_scene *scene)
{
    const char *names = "";
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        names = text_of("%s%s%s", names, i ? ", " : "", scene->clips[i].name);
    }
    return names;
}

uint32_t clip_named(const kiln_scene *scene, const char *name)
{
    uint32_t clip = kiln_find_clip(scene, name);
    if (clip == KILN_NONE) {
        fail_with("there is no clip \"%s\" among %s", name, clip_names(scene));
    }
    return clip;
}

const kiln_track *find_track(const kiln_scene *scene, uint32_t clip, const char *node,
                             kiln_property property)
{
    uint32_t index = node_named(scene, node);
    for (uint32_t i = 0; i < scene->clips[clip].track_count; i++) {
        const kiln_track *track = &scene->clips[clip].tracks[i];
        if (track->node == index && track->property == property) {
            return track;
        }
    }
    return NULL;
}

const double *place_in(const kiln_pose *pose, const char *node)
{
    return pose->world[node_named(pose->scene, node)].m + 12;
}

const double *place_at(const kiln_scene *scene, uint32_t clip, const char *node, double seconds)
{
    return place_in(pose_at(scene, clip, seconds), node);
}

double distance_between(const double *a, const double *b)
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

enum { MAX_FRAMES = 60 };

/* A wave for each number, with a little noise. */
static void fill_values(generator *source, const kiln_track *track, double middle, double swing)
{
    size_t width = track->property == KILN_ROTATION ? 4 : 3;
    for (size_t i = 0; i < width; i++) {
        double speed = random_between(source, 0, 4);
        double phase = random_between(source, 0, 6);
        for (size_t key = 0; key < track->key_count; key++) {
            double wave = sin(speed * track->times[key] + phase) + random_between(source, 0, 0.001);
            track->values[key * width + i] = (float)(i == 3 ? 1 : middle + swing * wave);
        }
    }
    for (float *q = track->values; width == 4 && q < track->values + width * track->key_count;
         q += 4) {
        float length = hypotf(hypotf(q[0], q[1]), hypotf(q[2], q[3]));
        for (size_t i = 0; i < 4; i++) {
            q[i] /= length;
        }
    }
}

static void add_random_track(generator *source, kiln_scene *scene, uint32_t node,
                             kiln_property property)
{
    float times[MAX_FRAMES];
    float values[4 * MAX_FRAMES];
    kiln_track track = {node, property, random_below(source, 5) ? KILN_LINEAR : KILN_STEP,
                        0,    times,    values};
    uint32_t stride = random_below(source, 3) ? 1 : 7;
    uint32_t end = random_below(source, 2) ? MAX_FRAMES : 5 + random_below(source, 50);
    for (uint32_t frame = random_below(source, 3) ? 0 : 4; frame < end;
         frame += 1 + random_below(source, stride)) {
        times[track.key_count++] = (float)frame / 30;
    }
    double swing = pow(10, random_between(source, -3, -0.4));
    fill_values(source, &track, property == KILN_SCALE,
                property == KILN_TRANSLATION ? swing / scene->space.metres_per_unit : swing);
    assert_int_not_equal(kiln_add_track(scene, 0, &track), KILN_NONE);
}

kiln_scene *random_animation(uint64_t seed)
{
    static const double units[] = {1, 0.01, 0.0254, 10};
    generator source = {seed};
    kiln_scene *scene = empty_scene();
    scene->space.metres_per_unit = units[seed % COUNT_OF(units)];
    kiln_add_clip(scene, "take");
    for (uint32_t n = 0, count = 3 + random_below(&source, 12); n < count; n++) {
        uint32_t parent = n && !random_below(&source, 3) ? random_below(&source, n) : n - 1;
        kiln_add_node(scene, text_of("j%u", n), parent);
        kiln_transform *rest = &scene->nodes[n].transform;
        for (size_t i = 0; i < 3; i++) {
            rest->translation[i] =
                random_between(&source, -0.3, 0.3) / scene->space.metres_per_unit;
            rest->scale[i] = random_below(&source, 4) ? 1 : random_between(&source, 0.3, 2);
        }
        for (kiln_property property = KILN_TRANSLATION; property <= KILN_SCALE; property++) {
            if (random_below(&source, 2) || (n == 2 && property == KILN_TRANSLATION)) {
                add_random_track(&source, scene, n, property);
            }
        }
    }
    return scene;
}
