#include "support/bodies.h"

#include "anim/world.h"

enum { NO_BONE = KILN_BONE_COUNT, PER_SIDE = KILN_BONE_RIGHT_SHOULDER - KILN_BONE_LEFT_SHOULDER };

static const kiln_vec3 X = {1, 0, 0};
static const kiln_vec3 Y = {0, 1, 0};
static const kiln_vec3 Z = {0, 0, 1};

typedef struct builder {
    body made;
    generator random;
    size_t side;
} builder;

/* `names` has one for each family but the last, and # stands for the side. */
static const char *name_of(const builder *b, const char *names)
{
    static const char *const sides[][2] = {
        {"Left", "Right"}, {"l", "r"}, {"L", "R"}, {"l", "r"}, {"left", "right"}};
    name_family family = b->made.desc.family;
    if (family == NAMELESS) {
        return b->made.desc.seed % 2 ? "" : text_of("joint%u", b->made.scene->node_count);
    }
    for (size_t i = 0; i < family && strchr(names, ','); i++) {
        names = strchr(names, ',') + 1;
    }
    const char *name =
        text_of("%s%.*s", family == BIPED ? "Bip01 " : "", (int)strcspn(names, ","), names);
    return strchr(name, '#')
               ? replaced(name, "#", sides[family][b->side ^ b->made.desc.swapped_names])
               : name;
}

static kiln_world world_of(const kiln_scene *scene, uint32_t node)
{
    if (node == KILN_NONE) {
        return (kiln_world){kiln_matrix_identity(), KILN_NO_ROTATION, {1, 1, 1}};
    }
    kiln_world parent = world_of(scene, scene->nodes[node].parent);
    return kiln_world_below(&parent, &scene->nodes[node].transform);
}

static kiln_quat facing_of(const body *owner)
{
    return kiln_quat_from_axis_angle(Y, kiln_radians(owner->desc.facing));
}

/* `at` is on the left side, in the world. */
static uint32_t put(builder *b, size_t bone, uint32_t parent, kiln_vec3 at, const char *names)
{
    const body_desc *desc = &b->made.desc;
    kiln_scene *scene = b->made.scene;
    kiln_world above = world_of(scene, parent);
    at.x *= b->side ? -1 : 1;
    at = kiln_quat_rotate(facing_of(&b->made), kiln_scaled(at, desc->size));
    at = kiln_unrotate(above.rotation, kiln_subtract(at, kiln_world_position(&above)));
    uint32_t node = add_joint(scene, name_of(b, names), parent, at.x, at.y, at.z);
    double *rotation = scene->nodes[node].transform.rotation;
    for (size_t i = 0; desc->seed && i < 4; i++) {
        rotation[i] = random_between(&b->random, -1, 1);
    }
    kiln_quat_store(kiln_quat_normalized(kiln_quat_of(rotation)), rotation);
    if (bone != NO_BONE) {
        b->made.joints[bone + b->side * PER_SIDE] = node;
    }
    return node;
}

/* A point of the arm, from the shoulder as it would lie in a T pose. */
static kiln_vec3 on_arm(const builder *b, double x, double y, double z)
{
    kiln_quat lowered = kiln_quat_from_axis_angle(Z, -kiln_radians(b->made.desc.arms_down));
    return kiln_add((kiln_vec3){0.18, 1.42, 0}, kiln_quat_rotate(lowered, (kiln_vec3){x, y, z}));
}

static void put_fingers(builder *b, uint32_t hand)
{
    static const char *const kinds[] = {"Thumb", "Index", "Middle", "Ring", "Pinky"};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        uint32_t parent = hand;
        for (size_t i = 0; i < 4; i++) {
            double step = (double)i;
            kiln_vec3 at =
                kind ? on_arm(b, 0.63 + 0.03 * step, 0, 0.05 - 0.02 * (double)kind)
                     : on_arm(b, 0.56 + 0.025 * step, -0.01 - 0.01 * step, 0.03 + 0.02 * step);
            const char *name = kinds[kind];
            parent = put(b, i < 3 ? KILN_BONE_LEFT_THUMB + 3 * kind + i : NO_BONE, parent, at,
                         text_of("#Hand%s%zu,%s_0%zu_#,# Finger%zu%zu,#%s%zu,#_%s%zu", name, i + 1,
                                 name, i + 1, kind, i, name, i + 1, name, i + 1));
        }
    }
}

static void put_arm(builder *b, uint32_t parent)
{
    const body_desc *desc = &b->made.desc;
    if (!desc->lacks_collars_and_toes) {
        parent = put(b, KILN_BONE_LEFT_SHOULDER, parent, (kiln_vec3){0.03, 1.43, 0.03},
                     "#Shoulder,clavicle_#,# Clavicle,#Collar,#_collar");
    }
    parent = put(b, KILN_BONE_LEFT_UPPER_ARM, parent, on_arm(b, 0, 0, 0),
                 "#Arm,upperarm_#,# UpperArm,#Shldr,#_shoulder");
    parent = put(b, KILN_BONE_LEFT_LOWER_ARM, parent, on_arm(b, 0.28, 0, 0),
                 "#ForeArm,lowerarm_#,# Forearm,#ForeArm,#_elbow");
    if (desc->twist_joints) {
        parent = put(b, NO_BONE, parent, on_arm(b, 0.41, 0, 0),
                     "#ForeArmRoll,lowerarm_twist_#,# ForeTwist,#ForearmTwist,#_twist");
    }
    put_fingers(b, put(b, KILN_BONE_LEFT_HAND, parent, on_arm(b, 0.54, 0, 0),
                       "#Hand,hand_#,# Hand,#Hand,#_wrist"));
}

static void put_leg(builder *b, uint32_t parent)
{
    const body_desc *desc = &b->made.desc;
    double x = 0.09 + desc->hip_width;
    parent = put(b, KILN_BONE_LEFT_UPPER_LEG, parent, (kiln_vec3){x, 0.9, 0},
                 "#UpLeg,thigh_#,# Thigh,#Thigh,#_hip");
    parent = put(b, KILN_BONE_LEFT_LOWER_LEG, parent, (kiln_vec3){x, 0.5 + desc->knee_shift, 0},
                 "#Leg,calf_#,# Calf,#Shin,#_knee");
    parent = put(b, KILN_BONE_LEFT_FOOT, desc->detached_feet ? 0 : parent, (kiln_vec3){x, 0.1, 0},
                 "#Foot,foot_#,# Foot,#Foot,#_ankle");
    if (!desc->lacks_collars_and_toes) {
        put(b, KILN_BONE_LEFT_TOES, parent, (kiln_vec3){x, 0.02, 0.13},
            "#ToeBase,ball_#,# Toe0,#Toe,#_foot");
    }
}

/* A vertex for every joint. */
static void add_skin(kiln_scene *scene)
{
    uint32_t count = scene->node_count;
    uint32_t skin = kiln_add_skin(scene, "skin", count);
    uint16_t *joints = allocate(count, sizeof *joints);
    float *weights = allocate(count, sizeof *weights);
    float *positions = allocate(count, 3 * sizeof *positions);
    uint32_t *indices = allocate(count, 3 * sizeof *indices);
    for (size_t i = 0; i < count; i++) {
        kiln_world world = world_of(scene, (uint32_t)i);
        scene->skins[skin].joints[i] = joints[i] = (uint16_t)i;
        scene->skins[skin].inverse_binds[i] = kiln_matrix_inverse(&world.matrix);
        weights[i] = 1;
        kiln_vec3_store_floats(kiln_world_position(&world), positions + 3 * i);
        for (size_t k = 0; k < 3; k++) {
            indices[3 * i + k] = (uint32_t)((i + k) % count);
        }
    }
    kiln_polygons polygons = {.positions = positions,
                              .indices = indices,
                              .vertex_count = count,
                              .face_count = count,
                              .influence_count = 1,
                              .joints = joints,
                              .weights = weights};
    uint32_t node = kiln_add_node(scene, "Body", KILN_NONE);
    scene->nodes[node].mesh = kiln_add_mesh(scene, &polygons, KILN_NONE, NULL);
    scene->nodes[node].skin = skin;
}

body new_body(body_desc desc)
{
    desc.size = desc.size != 0 ? desc.size : 1;
    builder b = {.made = {.desc = desc, .scene = kiln_scene_create(NULL)}, .random = {desc.seed}};
    memset(b.made.joints, 0xFF, sizeof b.made.joints);
    uint32_t hips = put(&b, KILN_BONE_HIPS, put(&b, NO_BONE, KILN_NONE, (kiln_vec3){0}, "root"),
                        (kiln_vec3){0, 0.95, 0}, "Hips,pelvis,Pelvis,hip,pelvis");
    uint32_t chest = put(&b, KILN_BONE_SPINE, hips, (kiln_vec3){0, 1.08, 0},
                         "Spine,spine_01,Spine,abdomen,spine1");
    if (!desc.short_spine) {
        chest = put(&b, KILN_BONE_CHEST, chest, (kiln_vec3){0, 1.2, 0},
                    "Spine1,spine_02,Spine1,abdomen2,spine2");
        chest = put(&b, KILN_BONE_UPPER_CHEST, chest, (kiln_vec3){0, 1.32, 0},
                    "Spine2,spine_03,Spine2,chest,spine3");
    }
    uint32_t neck =
        put(&b, KILN_BONE_NECK, chest, (kiln_vec3){0, 1.5, 0}, "Neck,neck_01,Neck,neck,neck");
    put(&b, KILN_BONE_HEAD, neck, (kiln_vec3){0, 1.6, 0}, "Head,head,Head,head,head");
    for (b.side = 0; b.side < 2; b.side++) {
        put_arm(&b, chest);
        put_leg(&b, hips);
    }
    if (desc.skinned) {
        add_skin(b.made.scene);
    }
    return b.made;
}

enum { FRAMES = 31 };

static double squat_angle(size_t frame)
{
    return 0.1 + 0.8 * sin(M_PI * (double)frame / (FRAMES - 1));
}

/* Rotates a joint about an axis of the body, by a multiple of the squat's angle. */
static void add_bend(const body *owner, size_t bone, kiln_vec3 axis, double factor)
{
    kiln_scene *scene = owner->scene;
    uint32_t node = owner->joints[bone];
    float times[FRAMES];
    float values[4 * FRAMES];
    kiln_vec3 local =
        kiln_unrotate(world_of(scene, node).rotation, kiln_quat_rotate(facing_of(owner), axis));
    for (size_t i = 0; i < FRAMES; i++) {
        times[i] = (float)i / (FRAMES - 1);
        kiln_quat_store_floats(
            kiln_quat_multiply(kiln_quat_of(scene->nodes[node].transform.rotation),
                               kiln_quat_from_axis_angle(local, factor * squat_angle(i))),
            values + 4 * i);
    }
    kiln_add_track(scene, scene->clip_count - 1,
                   &(kiln_track){node, KILN_ROTATION, KILN_LINEAR, FRAMES, times, values});
}

body with_squat(body source)
{
    kiln_scene *scene = source.scene;
    uint32_t clip = kiln_add_clip(scene, "squat");
    float times[FRAMES];
    float values[3 * FRAMES];
    for (size_t i = 0; i < FRAMES; i++) {
        times[i] = (float)i / (FRAMES - 1);
        kiln_vec3 hips = {0, source.desc.size * (0.15 + 0.8 * cos(squat_angle(i))), 0};
        kiln_vec3_store_floats(kiln_unrotate(world_of(scene, 0).rotation, hips), values + 3 * i);
    }
    kiln_add_track(scene, clip,
                   &(kiln_track){source.joints[KILN_BONE_HIPS], KILN_TRANSLATION, KILN_LINEAR,
                                 FRAMES, times, values});
    for (size_t side = 0; side <= PER_SIDE; side += PER_SIDE) {
        add_bend(&source, KILN_BONE_LEFT_UPPER_LEG + side, X, -1);
        add_bend(&source, KILN_BONE_LEFT_LOWER_LEG + side, X, 2);
        add_bend(&source, KILN_BONE_LEFT_FOOT + side, X, -1);
    }
    add_bend(&source, KILN_BONE_SPINE, (kiln_vec3){1, 1, 0}, 0.4);
    add_bend(&source, KILN_BONE_HEAD, Y, 0.5);
    add_bend(&source, KILN_BONE_LEFT_UPPER_ARM, (kiln_vec3){0.5, -0.3, -1}, 1);
    add_bend(&source, KILN_BONE_LEFT_LOWER_ARM, Y, -1.5);
    add_bend(&source, KILN_BONE_LEFT_HAND, X, 1);
    add_bend(&source, KILN_BONE_LEFT_INDEX, Z, -1);
    return source;
}

const double *bone_at(const body *owner, uint32_t clip, size_t bone, double seconds)
{
    return pose_at(owner->scene, clip, seconds)->world[owner->joints[bone]].m + 12;
}

static kiln_vec3 direction_in(const body *owner, size_t from, size_t to, double seconds)
{
    const kiln_pose *pose = pose_at(owner->scene, owner->scene->clip_count - 1, seconds);
    return kiln_unrotate(facing_of(owner),
                         kiln_subtract(kiln_column(&pose->world[owner->joints[to]], 3),
                                       kiln_column(&pose->world[owner->joints[from]], 3)));
}

double angle_between_bones(const body *a, const body *b, size_t from, size_t to, double seconds)
{
    return acos(fmin(kiln_cosine_between(direction_in(a, from, to, seconds),
                                         direction_in(b, from, to, seconds)),
                     1)) *
           180 / M_PI;
}
