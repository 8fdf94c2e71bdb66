/* Each clip becomes a take: a stack with one layer, and a curve node for each track. */
#include "anim/euler.h"
#include "base/table.h"
#include "formats/fbx/writer.h"
#include "scene/pointers.h"

enum { MAX_HALVINGS = 12, KEY_CONSTANT = 0x2, KEY_LINEAR = 0x4 };

/* For kiln_fbx_charge_output(). */
enum { ADDED_KEY_COST = 48, CURVE_COST = 400 };

static const double ROTATION_TOLERANCE = 1e-3; /* radians */
static const double FRAME_TOLERANCE = 1e-3;    /* frames */

typedef struct clip_writer {
    fbx_writer *w;
    fbx_id layer;
    KILN_LIST(int64_t) ticks;
    KILN_LIST(float) values[3];
    double angles[3]; /* of the last rotation key */
} clip_writer;

static bool is_on_frame(double time, double rate)
{
    return fabs(time * rate - nearbyint(time * rate)) < FRAME_TOLERANCE;
}

static bool fits_rate(const kiln_clip *clips, size_t count, double rate)
{
    for (const kiln_clip *clip = clips; clip && clip < clips + count; clip++) {
        for (uint32_t t = 0; t < clip->track_count; t++) {
            for (uint32_t key = 0; key < clip->tracks[t].key_count; key++) {
                if (!is_on_frame(clip->tracks[t].times[key], rate)) {
                    return false;
                }
            }
        }
    }
    return true;
}

double kiln_fbx_frame_rate_of(const kiln_clip *clips, size_t count)
{
    static const double rates[] = {30, 24, 25, 50, 60, 120};
    for (size_t i = 0; i < KILN_COUNT_OF(rates); i++) {
        if (fits_rate(clips, count, rates[i])) {
            return rates[i];
        }
    }
    return rates[0];
}

/* Importers resample a curve whose keys are not exactly on frames. */
static int64_t ticks_of(const fbx_writer *w, double time)
{
    time =
        is_on_frame(time, w->frame_rate) ? nearbyint(time * w->frame_rate) / w->frame_rate : time;
    return llround(fmin(time * FBX_TICKS_PER_SECOND, 9e18));
}

static void clear_keys(clip_writer *c)
{
    c->ticks.count = c->values[0].count = c->values[1].count = c->values[2].count = 0;
}

static bool append_key(clip_writer *c, int64_t ticks, const double values[3])
{
    bool ok = KILN_APPEND(c->w->scratch, &c->ticks, ticks);
    for (size_t i = 0; ok && i < 3; i++) {
        ok = KILN_APPEND(c->w->scratch, &c->values[i], (float)kiln_clamp(values[i], -1e30, 1e30));
    }
    return ok;
}

/* Some importers start a take at its first key, so every curve gets one at 0. Of keys that fall on
 * one tick, the last counts. */
static bool add_key(clip_writer *c, double time, const double values[3])
{
    int64_t ticks = ticks_of(c->w, time);
    if (!c->ticks.count && !append_key(c, 0, values)) {
        return false;
    }
    if (c->ticks.items[c->ticks.count - 1] >= ticks) {
        c->ticks.count--;
        for (size_t i = 0; i < 3; i++) {
            c->values[i].count--;
        }
    }
    return append_key(c, ticks, values);
}

static fbx_id put_curve(clip_writer *c, const float *values, bool steps)
{
    /* The third number holds the default weights of the tangents, as two 16-bit integers. */
    static const uint32_t attributes[] = {0, 0, 3333U << 16 | 3333U, 0};
    fbx_writer *w = c->w;
    fbx_id id = kiln_fbx_begin_object(w, FBX_CURVE, "", "AnimCurve", "");
    kiln_fbx_put(w, "Default", "d", (double)values[0]);
    kiln_fbx_put(w, "KeyVer", "i", 4009);
    kiln_fbx_put_array(w, "KeyTime", 'l', c->ticks.items, c->ticks.count);
    kiln_fbx_put_array(w, "KeyValueFloat", 'f', values, c->ticks.count);
    kiln_fbx_put_array(w, "KeyAttrFlags", 'i', &(int32_t){steps ? KEY_CONSTANT : KEY_LINEAR}, 1);
    kiln_fbx_put_array(w, "KeyAttrDataFloat", 'f', attributes, KILN_COUNT_OF(attributes));
    kiln_fbx_put_array(w, "KeyAttrRefCount", 'i', &(uint32_t){(uint32_t)c->ticks.count}, 1);
    kiln_fbx_end(w);
    return id;
}

/* A property that can be animated. Importers go by the curve node's name too. */
typedef struct animated_property {
    const char *name;
    const char *curve_node;
    const char *component; /* NULL for X, Y and Z */
} animated_property;

static const animated_property PROPERTIES[] = {
    [KILN_TRANSLATION] = {"Lcl Translation", "T", NULL},
    [KILN_ROTATION] = {"Lcl Rotation", "R", NULL},
    [KILN_SCALE] = {"Lcl Scaling", "S", NULL},
    [KILN_MORPH_WEIGHTS] = {"DeformPercent", "DeformPercent", "d|DeformPercent"},
};

static bool put_keys(clip_writer *c, fbx_id target, animated_property property,
                     kiln_interpolation interpolation)
{
    static const char *const axes[] = {"d|X", "d|Y", "d|Z"};
    fbx_writer *w = c->w;
    const char *const *components = property.component ? &property.component : axes;
    size_t count = property.component ? 1 : 3;
    if (!c->ticks.count) {
        return true;
    }
    fbx_id node =
        kiln_fbx_begin_object(w, FBX_CURVE_NODE, property.curve_node, "AnimCurveNode", "");
    kiln_fbx_begin(w, "Properties70", "");
    for (size_t i = 0; i < count; i++) {
        kiln_fbx_put_number(w, components[i], "Number", c->values[i].items[0]);
    }
    kiln_fbx_end(w);
    kiln_fbx_end(w);
    kiln_fbx_link(w, node, c->layer, NULL);
    kiln_fbx_link(w, node, target, property.name);
    for (size_t i = 0; i < count; i++) {
        kiln_fbx_link(w, put_curve(c, c->values[i].items, interpolation == KILN_STEP), node,
                      components[i]);
    }
    return kiln_fbx_charge_output(w, count * CURVE_COST);
}

static bool follows_arc(const double from[3], const double to[3], kiln_quat start, kiln_quat end)
{
    static const double probes[] = {0.5, 0.2};
    for (size_t p = 0; p < KILN_COUNT_OF(probes); p++) {
        double angles[3];
        for (size_t i = 0; i < 3; i++) {
            angles[i] = from[i] + (to[i] - from[i]) * probes[p];
        }
        if (kiln_quat_angle_between(kiln_euler_rotation(angles, 0),
                                    kiln_quat_slerp(start, end, probes[p])) > ROTATION_TOLERANCE) {
            return false;
        }
    }
    return true;
}

typedef struct rotation_key {
    double time;
    kiln_quat rotation;
} rotation_key;

/* Adds the key `to`, after any that keep the interpolated angles on the arc from `from`. No angle
 * moves by a quarter turn at once, since some importers interpolate quaternions again. */
static bool add_arc(clip_writer *c, rotation_key from, rotation_key to, size_t halvings)
{
    double angles[3];
    kiln_nearest_euler_angles(to.rotation, c->angles, angles);
    bool is_short = kiln_length(kiln_subtract(kiln_vec3_of(angles), kiln_vec3_of(c->angles))) < 90;
    if (!halvings || (is_short && follows_arc(c->angles, angles, from.rotation, to.rotation))) {
        memcpy(c->angles, angles, sizeof angles);
        return add_key(c, to.time, angles);
    }
    rotation_key middle = {(from.time + to.time) / 2,
                           kiln_quat_slerp(from.rotation, to.rotation, 0.5)};
    return kiln_fbx_charge_output(c->w, ADDED_KEY_COST) && add_arc(c, from, middle, halvings - 1) &&
           add_arc(c, middle, to, halvings - 1);
}

static bool add_rotation_keys(clip_writer *c, const kiln_track *track)
{
    kiln_euler_angles(
        kiln_quat_normalized(kiln_quat_of(c->w->scene->nodes[track->node].transform.rotation)), 0,
        c->angles);
    rotation_key previous = {0};
    for (size_t key = 0; key < track->key_count; key++) {
        rotation_key next = {track->times[key],
                             kiln_quat_normalized(kiln_quat_of_floats(track->values + 4 * key))};
        if (!add_arc(c, previous, next,
                     key && track->interpolation == KILN_LINEAR ? MAX_HALVINGS : 0)) {
            return false;
        }
        previous = next;
    }
    return true;
}

/* `values` has `count` numbers for each key, `stride` apart. */
static bool add_scaled_keys(clip_writer *c, const float *times, const float *values,
                            size_t key_count, size_t stride, size_t count, double scale)
{
    clear_keys(c);
    for (size_t key = 0; key < key_count; key++) {
        double scaled[3] = {0};
        for (size_t i = 0; i < count; i++) {
            scaled[i] = values[key * stride + i] * scale;
        }
        if (!add_key(c, times[key], scaled)) {
            return false;
        }
    }
    return true;
}

/* The first morph always gets a curve, which keeps the clip and its length. */
static bool put_morph_track(clip_writer *c, const kiln_track *track)
{
    const kiln_scene *scene = c->w->scene;
    const kiln_mesh *mesh = &scene->meshes[scene->nodes[track->node].mesh];
    const fbx_id *channels = c->w->nodes[track->node].blend_channels;
    for (uint32_t m = 0; channels && m < mesh->morph_count; m++) {
        bool moves = !m;
        for (size_t key = 0; !moves && key < track->key_count; key++) {
            moves = track->values[key * mesh->morph_count + m] != mesh->morphs[m].weight;
        }
        if (moves &&
            !(add_scaled_keys(c, track->times, track->values + m, track->key_count,
                              mesh->morph_count, 1, 100) &&
              put_keys(c, channels[m], PROPERTIES[KILN_MORPH_WEIGHTS], track->interpolation))) {
            return false;
        }
    }
    return true;
}

static bool put_track(clip_writer *c, const kiln_track *track)
{
    if (track->property == KILN_MORPH_WEIGHTS) {
        return put_morph_track(c, track);
    }
    clear_keys(c);
    double scale = track->property == KILN_TRANSLATION ? c->w->scale : 1;
    bool ok = track->property == KILN_ROTATION
                  ? add_rotation_keys(c, track)
                  : add_scaled_keys(c, track->times, track->values, track->key_count, 3, 3, scale);
    return ok && put_keys(c, c->w->nodes[track->node].model, PROPERTIES[track->property],
                          track->interpolation);
}

static const struct {
    kiln_element_kind kind;
    uint32_t width;
    const char *path;
    animated_property property;
    double scale;
} POINTERS[] = {
    {KILN_ELEMENT_NODE, 1, KILN_VISIBILITY_PATH, {"Visibility", "Visibility", "d|Visibility"}, 1},
    {KILN_ELEMENT_CAMERA,
     1,
     "perspective/yfov",
     {"FocalLength", "FocalLength", "d|FocalLength"},
     1},
    {KILN_ELEMENT_LIGHT, 1, "intensity", {"Intensity", "Intensity", "d|Intensity"}, 100},
    {KILN_ELEMENT_LIGHT, 3, "color", {"Color", "Color", NULL}, 1},
    {KILN_ELEMENT_MATERIAL,
     4,
     "pbrMetallicRoughness/baseColorFactor",
     {"DiffuseColor", "DiffuseColor", NULL},
     1},
    {KILN_ELEMENT_MATERIAL, 3, "emissiveFactor", {"EmissiveColor", "EmissiveColor", NULL}, 1},
};

/* Each node has a camera or light of its own in FBX. */
static bool put_on_instances(clip_writer *c, const kiln_pointer_track *track,
                             animated_property property)
{
    fbx_writer *w = c->w;
    bool is_camera = track->kind == KILN_ELEMENT_CAMERA;
    for (size_t key = 0; is_camera && key < c->ticks.count; key++) {
        float *value = &c->values[0].items[key];
        *value = (float)kiln_fbx_focal_length(&w->scene->cameras[track->index], *value);
    }
    bool ok = kiln_fbx_charge_output(w, w->scene->node_count);
    for (uint32_t i = 0; ok && i < w->scene->node_count; i++) {
        const kiln_node *node = &w->scene->nodes[i];
        fbx_id target = is_camera ? w->nodes[i].camera : w->nodes[i].light;
        if (target && (is_camera ? node->camera : node->light) == track->index) {
            ok = kiln_fbx_charge_output(w, c->ticks.count * ADDED_KEY_COST) &&
                 put_keys(c, target, property, track->interpolation);
        }
    }
    return ok;
}

static bool changes_alpha(const kiln_scene *scene, const kiln_pointer_track *track)
{
    for (size_t key = 0; track->width == 4 && key < track->key_count; key++) {
        if (track->values[4 * key + 3] != scene->materials[track->index].base_color[3]) {
            return true;
        }
    }
    return false;
}

static bool put_pointer_track(clip_writer *c, const kiln_pointer_track *track)
{
    fbx_writer *w = c->w;
    size_t row = 0;
    while (row < KILN_COUNT_OF(POINTERS) &&
           !(POINTERS[row].kind == track->kind && POINTERS[row].width == track->width &&
             strcmp(POINTERS[row].path, track->path) == 0)) {
        row++;
    }
    if (row == KILN_COUNT_OF(POINTERS) ||
        (w->is_clip_file && track->kind == KILN_ELEMENT_MATERIAL)) {
        kiln_warn(w->ctx, KILN_WARNING_DROPPED, kiln_in_file(w->ctx->name),
                  "%s has no place for the animation of \"%.200s\", which is left out",
                  w->is_clip_file ? "a clip's FBX file" : "FBX", track->path);
        return true;
    }
    animated_property property = POINTERS[row].property;
    if (!add_scaled_keys(c, track->times, track->values, track->key_count, track->width,
                         property.component ? 1 : 3, POINTERS[row].scale)) {
        return false;
    }
    if (track->kind == KILN_ELEMENT_NODE) {
        return put_keys(c, w->nodes[track->index].model, property, KILN_STEP);
    }
    if (track->kind != KILN_ELEMENT_MATERIAL) {
        return put_on_instances(c, track, property);
    }
    kiln_fbx_warn_of_loss(w, "an animated alpha", changes_alpha(w->scene, track));
    return put_keys(c, w->materials[track->index], property, track->interpolation);
}

static bool put_clip(clip_writer *c, const kiln_clip *clip, const char *name)
{
    fbx_writer *w = c->w;
    int64_t stop = ticks_of(w, kiln_clip_duration(clip));
    fbx_id stack = kiln_fbx_begin_object(w, FBX_ANIMATION_STACK, name, "AnimStack", "");
    kiln_fbx_begin(w, "Properties70", "");
    kiln_fbx_put(w, "P", "ssssl", "LocalStop", "KTime", "Time", "", stop);
    kiln_fbx_put(w, "P", "ssssl", "ReferenceStop", "KTime", "Time", "", stop);
    kiln_fbx_put_extras(w, &clip->metadata);
    kiln_fbx_end(w);
    kiln_fbx_end(w);
    c->layer = kiln_fbx_begin_object(w, FBX_ANIMATION_LAYER, "Base Layer", "AnimLayer", "");
    kiln_fbx_end(w);
    kiln_fbx_link(w, c->layer, stack, NULL);
    bool ok = kiln_fbx_charge_output(w, 0) &&
              KILN_APPEND(w->scratch, &w->takes, (fbx_written_take){name, stop});
    for (uint32_t i = 0; ok && i < clip->track_count; i++) {
        ok = put_track(c, &clip->tracks[i]);
    }
    for (uint32_t i = 0; ok && i < clip->pointer_track_count; i++) {
        ok = put_pointer_track(c, &clip->pointer_tracks[i]);
    }
    return ok;
}

bool kiln_fbx_write_clips(fbx_writer *w)
{
    clip_writer c = {.w = w};
    kiln_table names = {0};
    for (uint32_t i = 0; i < w->clip_count; i++) {
        const kiln_clip *clip = &w->clips[i];
        const char *name = kiln_unique_name(w->scratch, &names, *clip->name ? clip->name : "Take");
        if (!name || !put_clip(&c, clip, name)) {
            return false;
        }
    }
    return true;
}
