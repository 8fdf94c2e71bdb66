/* What a scene file adds to the model: endless motion, shaders and a sky. A scene keeps this
 * runtime only if it is loaded for rendering. Otherwise it is baked into a clip and plain
 * materials. */
#ifndef KILN_SCENE_RUNTIME_H
#define KILN_SCENE_RUNTIME_H

#include "base/arena.h"
#include "base/maths.h"

#include <meshkiln/pose.h>

/* The name of the clip that a scene's motion is baked into. */
#define KILN_SCENE_CLIP "scene"

/* How the angles of a node's kinematics give its rotation. */
typedef enum kiln_rotation_mode {
    KILN_SPIN_FROM_REST, /* from the rest pose, about its own axes; `degrees` is unused */
    KILN_EULER_XYZ,      /* Rx * Ry * Rz */
    KILN_EULER_YXZ,      /* Ry * Rx * Rz */
    KILN_ORBIT_YXZ,      /* the same, and it rotates the position too */
    KILN_SUN_DIRECTION   /* -Z is the light's direction, and the scale its length */
} kiln_rotation_mode;

/* Constant linear and angular velocity, per second and in degrees. */
typedef struct kiln_kinematics {
    uint32_t node;
    kiln_rotation_mode kind;
    kiln_vec3 position, velocity;
    kiln_vec3 degrees, spin;
} kiln_kinematics;

/* A clip that an entity plays. Its tracks' node indices are relative to `first_node`. */
typedef struct kiln_playback {
    uint32_t first_node;
    kiln_clip clip;
    double length; /* of the clip */
    double speed;  /* not negative */
    double offset;
    bool loops;
    bool shows_last_key; /* at the moment when a loop restarts, in place of the first */

    /* Otherwise it may share its tracks with other playbacks. One that owns them has a `first_node`
     * of 0. One with pointer tracks always owns them. */
    bool owns_tracks;
} kiln_playback;

/* A node whose -Z follows another node. */
typedef struct kiln_aim {
    uint32_t node;
    uint32_t target;
    kiln_vec3 point; /* in the parent's space, if `target` is KILN_NONE */
} kiln_aim;

/* The file that a node's model came from, for writing a scene file that names it. */
typedef struct kiln_model_link {
    uint32_t node;
    uint32_t first_node, end_node; /* those that the model added */
    const char *path;
    uint32_t shader; /* that the scene gave to all its materials, or KILN_NONE */
} kiln_model_link;

typedef struct kiln_sound {
    uint32_t node; /* KILN_NONE for music, which is heard alike everywhere */
    const char *path;
    double volume;
    double reach;  /* the distance at which the volume has halved */
    double offset; /* seconds into the file at the scene's start; if negative, it starts later */
    bool loops;
} kiln_sound;

typedef enum kiln_built_in {
    KILN_FROM_FILE,
    KILN_STANDARD_SHADER,
    KILN_BASE_SHADER,
    KILN_OBJ_SHADER,
    KILN_SKYBOX_SHADER,
    KILN_SCATTER_SHADER,
    KILN_BROKEN_SHADER,
    KILN_BROKEN_MATERIAL,
    KILN_BROKEN_TEXTURE
} kiln_built_in;

enum { KILN_VERTEX_STAGE, KILN_GEOMETRY_STAGE, KILN_FRAGMENT_STAGE, KILN_STAGE_COUNT };

typedef enum kiln_cull {
    KILN_CULL_BACK,
    KILN_CULL_FRONT,
    KILN_CULL_BOTH,
    KILN_CULL_NONE
} kiln_cull;

typedef enum kiln_blend {
    KILN_BLEND_DEFAULT, /* by alpha, but in the opaque pass unless the material blends */
    KILN_BLEND_OFF,
    KILN_BLEND_ALPHA,
    KILN_BLEND_FACTORS
} kiln_blend;

/* Each of the first seven is followed by 1 minus itself. */
typedef enum kiln_factor {
    KILN_ZERO = 0,
    KILN_SOURCE_COLOR = 2,
    KILN_TARGET_COLOR = 4,
    KILN_SOURCE_ALPHA = 6,
    KILN_TARGET_ALPHA = 8,
    KILN_CONSTANT_COLOR = 10,
    KILN_CONSTANT_ALPHA = 12,
    KILN_SATURATED_ALPHA = 14,
    KILN_FACTOR_COUNT
} kiln_factor;

/* Behaviour that the scenes of older tools rely on. All are off in our own scene files. */
typedef struct kiln_shader_quirks {
    bool file_order; /* its meshes are drawn in the file's order, not sorted */

    /* Maps are clamped, have no mipmaps, and have alpha only with "RGBA" in their name. A map that
     * the material omits is black, and a broken one is sampled like any other. */
    bool raw_sampling;
    bool dim_sun;            /* the built-in "base" shader gets a fifth of the sun */
    bool lenient_props;      /* "#prop" lines cannot switch state off, and unknown ones only warn */
    bool target_alpha_blend; /* files blend with SrcAlpha OneMinusDstAlpha, built-ins not at all */
} kiln_shader_quirks;

typedef struct kiln_shader {
    const char *name; /* a path, or a built-in one's tag */
    kiln_built_in built_in;
    const char *stages[KILN_STAGE_COUNT]; /* with the file's line numbers; NULL if it has none */
    kiln_cull cull;
    bool ignores_depth;
    kiln_blend blend;
    uint32_t factors[2];
    float blend_color[4];
    kiln_shader_quirks quirks;
} kiln_shader;

/* An image, or 1 to 4 numbers. */
typedef struct kiln_uniform {
    const char *name;
    uint32_t image;
    uint32_t count;
    float values[4];
} kiln_uniform;

typedef struct kiln_shading {
    uint32_t shader; /* KILN_NONE for a plain material */
    uint32_t uniform_count;
    kiln_uniform *uniforms;
} kiln_shading;

/* At a distance d, a light is divided by the sum of these times 1, d and d squared. */
typedef struct kiln_attenuation {
    float terms[3];
} kiln_attenuation;

/* The coefficient to use where only inverse-square attenuation exists, as in glTF. */
static inline double kiln_quadratic_attenuation(kiln_attenuation attenuation)
{
    return fmax(attenuation.terms[2], fmax(attenuation.terms[1] / 10.0, 1e-4));
}

typedef struct kiln_viewpoint {
    uint32_t node;
    uint32_t mover; /* of a camera that the user can steer, whose aspect is fixed; or KILN_NONE */
} kiln_viewpoint;

typedef enum kiln_sky_kind { KILN_NO_SKY, KILN_GRADIENT_SKY, KILN_PANORAMA_SKY } kiln_sky_kind;

/* Settings for the whole picture. Colours are sRGB. */
typedef struct kiln_environment {
    bool has_background, has_ambient, no_shadows;
    bool no_default_lights; /* a scene without lights gets no studio lights */
    float background[3];
    float ambient[3]; /* linear */
    kiln_sky_kind sky;
    float sky_colors[3][3]; /* top, horizon and bottom */
    uint32_t sky_image;
    uint32_t size[2];    /* of the picture; 0: any */
    const char *title;   /* of the window; may be NULL */
    double turn_speed;   /* of steerable cameras, in degrees per pixel */
    double travel_speed; /* of steerable cameras, in units per second */
} kiln_environment;

/* A list by material, light or node may be shorter than the scene's array. */
typedef struct kiln_runtime {
    KILN_LIST(kiln_kinematics) kinematics;
    KILN_LIST(kiln_playback) playbacks;
    KILN_LIST(kiln_shader) shaders;
    KILN_LIST(kiln_shading) shadings;         /* by material */
    KILN_LIST(kiln_attenuation) attenuations; /* by light */
    KILN_LIST(uint32_t) draw_orders;          /* by node, for the file_order quirk */
    KILN_LIST(kiln_viewpoint) viewpoints;
    KILN_LIST(bool) culled; /* by material: see kiln_is_single_sided() */
    KILN_LIST(kiln_aim) aims;
    KILN_LIST(kiln_sound) sounds;
    KILN_LIST(kiln_model_link) links; /* not copied, and dropped if nodes move */
    struct kiln_outline *outline;     /* may be NULL */
    uint64_t stored_size;             /* of its text and models, for the expansion limit */
    kiln_environment environment;
    double duration; /* of a baked clip or a video; 0 if nothing moves */
} kiln_runtime;

/* NULL unless it came from a scene file and was not baked. */
kiln_runtime *kiln_runtime_of(const kiln_scene *scene);

/* Creates the runtime if the scene has none. Returns NULL without memory. */
kiln_runtime *kiln_start_runtime(kiln_scene *scene);

/* NULL unless the material, which may be KILN_NONE, has a shader. */
const kiln_shading *kiln_shading_of(const kiln_scene *scene, uint32_t material);
kiln_attenuation kiln_attenuation_of(const kiln_scene *scene, uint32_t light);
uint32_t kiln_draw_order_of(const kiln_scene *scene, uint32_t node);

/* Whether the material's back faces are not drawn. Only glTF means that by single-sided, so it
 * depends on the file that the material came from. `material` may be KILN_NONE. */
bool kiln_is_single_sided(const kiln_scene *scene, uint32_t material);

/* A sky box surrounds the scene, so framing and shadows ignore it. A file's only mesh never counts
 * as a sky box, since nothing else could be framed. */
bool kiln_is_sky_shader(const kiln_shader *shader);
bool kiln_is_sky_box(const kiln_scene *scene, uint32_t mesh);

/* These copy no arrays, so any pointers must be to the scene's memory. */
bool kiln_set_shading(kiln_scene *scene, uint32_t material, kiln_shading shading);
bool kiln_set_attenuation(kiln_scene *scene, uint32_t light, kiln_attenuation attenuation);
bool kiln_set_culled(kiln_scene *scene, uint32_t material, bool is_culled);
bool kiln_set_draw_order(kiln_scene *scene, uint32_t node, uint32_t order);

/* Rotates about X, then Y, then Z. */
kiln_quat kiln_quat_from_euler_degrees(kiln_vec3 degrees);
kiln_vec3 kiln_euler_degrees_of(kiln_quat rotation);

/* The rotation whose -Z points from `eye` to `target`. */
kiln_quat kiln_quat_facing(kiln_vec3 eye, kiln_vec3 target, kiln_vec3 up);

/* Sets the local rotations of the aimed nodes. Returns whether there are any, and so whether the
 * pose's world matrices need updating. */
bool kiln_aim_nodes(const kiln_runtime *runtime, kiln_pose *pose);

/* The work of one such call, in the bytes that the expansion limit counts. */
uint64_t kiln_aiming_cost(const kiln_scene *scene);

/* Whether its picture changes with time. */
bool kiln_has_motion(const kiln_runtime *runtime);

/* `rest` is the node's own transform. */
kiln_transform kiln_kinematics_at(const kiln_kinematics *mover, const kiln_transform *rest,
                                  double seconds);

/* Makes the motion start `offset` seconds in, and continue at `speed`. */
void kiln_retime_kinematics(kiln_kinematics *mover, kiln_transform *rest, double speed,
                            double offset);
double kiln_playback_time(const kiln_playback *play, double seconds);

/* The clip's duration, or for KILN_NONE the runtime's. */
double kiln_duration_of(const kiln_scene *scene, uint32_t clip);

/* Long enough for every clip, and up to 10 s for a full spin for sounds, and for shaders that use
 * the time. */
double kiln_natural_duration(const kiln_runtime *runtime);

#endif
