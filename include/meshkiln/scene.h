/* The scene model: flat arrays that refer to each other by index, shaped like glTF.
 * Names are UTF-8 labels. They are never NULL, but may be empty or repeat.
 * Structs grow only at their end, and zero in an added field keeps the earlier meaning. */
#ifndef MESHKILN_SCENE_H
#define MESHKILN_SCENE_H

#include <meshkiln/common.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_MAX_UV_SETS 8

/* The scene's arrays that an index can refer to. */
typedef enum kiln_element_kind {
    KILN_ELEMENT_NODE,
    KILN_ELEMENT_MESH,
    KILN_ELEMENT_SKIN,
    KILN_ELEMENT_MATERIAL,
    KILN_ELEMENT_IMAGE,
    KILN_ELEMENT_CAMERA,
    KILN_ELEMENT_LIGHT,
    KILN_ELEMENT_CLIP,
    KILN_ELEMENT_VARIANT,
    KILN_ELEMENT_SUBSCENE
} kiln_element_kind;

/* What a file says of an object beyond this model. Saving as glTF writes it back. */
typedef struct kiln_metadata {
    const char *extras;               /* the application's own data as JSON text, or NULL */
    struct kiln_preserved *preserved; /* private: unknown extensions and the like */
} kiln_metadata;

typedef struct kiln_node {
    const char *name;
    uint32_t parent; /* a lower index than the node's own, or KILN_NONE */
    kiln_transform transform;
    uint32_t mesh; /* this and the next three may be KILN_NONE */
    uint32_t skin; /* when set, the joints place the mesh, and the node's transform does not */
    uint32_t camera;
    uint32_t light;
    bool hidden;        /* with everything below it */
    bool outside_scene; /* a hidden root that the default subscene does not have */
    bool is_instance;   /* stands for one of its parent's instances in EXT_mesh_gpu_instancing */
    const char *humanoid_bone; /* the joint's role as VRM names it, such as "hips"; or NULL */
    kiln_metadata metadata;
} kiln_node;

typedef enum kiln_topology { KILN_TRIANGLES, KILN_LINES, KILN_POINTS } kiln_topology;

/* The material that a primitive takes when a variant is chosen. */
typedef struct kiln_variant_mapping {
    uint32_t variant;
    uint32_t material;
} kiln_variant_mapping;

/* Bits of kiln_primitive.missing_streams. */
#define KILN_MISSING_NORMALS UINT64_C(1)
#define KILN_MISSING_TANGENTS UINT64_C(2)
#define KILN_MISSING_COLORS UINT64_C(4)
#define KILN_MISSING_INFLUENCES UINT64_C(8)
#define KILN_MISSING_UVS(set) (UINT64_C(1) << (8 + (set)))
#define KILN_MISSING_ATTRIBUTE(index) ((index) < 48 ? UINT64_C(1) << (16 + (index)) : 0)

/* A range of the mesh's indices: three per counter-clockwise triangle, two per line. */
typedef struct kiln_primitive {
    kiln_topology topology;
    uint32_t material; /* or KILN_NONE */
    uint32_t first_index;
    uint32_t index_count;
    uint64_t missing_streams; /* those that it lacked in the file; the mesh has defaults there */
    uint32_t variant_count;
    kiln_variant_mapping *variants;
    kiln_metadata metadata;
} kiln_primitive;

/* A morph is dense, with deltas for every vertex, unless kiln_load_opts.sparse_morphs was set. It
 * may then list the vertices that it moves, and have deltas for those only. */
typedef struct kiln_morph {
    const char *name;
    float weight;           /* at rest */
    float *position_deltas; /* xyz per vertex */
    float *normal_deltas;   /* xyz per vertex, or NULL */
    float *tangent_deltas;  /* xyz per vertex, or NULL */
    uint32_t sparse_count;
    uint32_t *sparse_vertices; /* strictly increasing; NULL if the morph is dense */
} kiln_morph;

/* A vertex stream that kiln_mesh has no field for. Transforms leave its values alone. */
typedef struct kiln_attribute {
    const char *name;        /* glTF's, such as "_TEMPERATURE" or "COLOR_1" */
    uint32_t width;          /* 1 to 4 values per vertex */
    uint32_t morph;          /* the morph whose deltas these are, or KILN_NONE */
    uint32_t component_type; /* glTF's number for the type that the file used; 0: float */
    bool normalized;         /* the file's integers stood for 0 to 1, or -1 to 1 */
    float *values;
} kiln_attribute;

/* Every stream has one entry per vertex, and all but `positions` may be NULL. */
typedef struct kiln_mesh {
    const char *name;
    uint32_t vertex_count;
    float *positions; /* xyz */
    float *normals;   /* xyz, unit length */
    float *tangents;  /* xyz, unit length, then 1 or -1 as in glTF; only with normals */
    float *colors;    /* rgba, 0 to 1 */
    uint32_t uv_set_count;
    float *uvs[KILN_MAX_UV_SETS]; /* uv, with (0, 0) at the image's top left */
    uint32_t influence_count;     /* joints and weights per vertex; 0 without a skin */
    uint16_t *joints;             /* indices into the skin's joints */
    float *weights;               /* strongest first, adding up to 1; spare slots are 0 */
    uint32_t index_count;
    uint32_t *indices;
    uint32_t primitive_count;
    kiln_primitive *primitives;
    uint32_t morph_count;
    kiln_morph *morphs;
    uint32_t attribute_count;
    kiln_attribute *attributes;
    kiln_metadata metadata;
    const struct kiln_outlines *outlines; /* private: see kiln_load_opts.keep_polygons */
} kiln_mesh;

typedef struct kiln_skin {
    const char *name;
    uint32_t joint_count;
    uint32_t *joints;           /* distinct nodes */
    kiln_matrix *inverse_binds; /* from the mesh's space to each joint's */
    const char **joint_names;   /* what the file's skin calls them; NULL: the nodes' names */
    kiln_metadata metadata;
} kiln_skin;

typedef enum kiln_image_format {
    KILN_IMAGE_MISSING, /* not found, or not an image that we know: `data` is NULL */
    KILN_IMAGE_PNG,
    KILN_IMAGE_JPEG,
    KILN_IMAGE_TGA,
    KILN_IMAGE_BMP,
    KILN_IMAGE_WEBP,
    KILN_IMAGE_KTX2,
    KILN_IMAGE_PSD,
    KILN_IMAGE_GIF,
    KILN_IMAGE_HDR,
    KILN_IMAGE_DDS,
    KILN_IMAGE_TIFF,
    KILN_IMAGE_AVIF
} kiln_image_format;

typedef struct kiln_image {
    const char *name; /* the file's name, without its folder */
    kiln_image_format format;
    uint32_t width;
    uint32_t height;
    const uint8_t *data; /* still encoded */
    size_t size;
    kiln_metadata metadata;
} kiln_image;

typedef enum kiln_wrap { KILN_WRAP_REPEAT, KILN_WRAP_CLAMP, KILN_WRAP_MIRROR } kiln_wrap;

typedef enum kiln_channel {
    KILN_CHANNEL_AUTO, /* for opacity, alpha if the image has any; otherwise brightness */
    KILN_CHANNEL_RED,
    KILN_CHANNEL_GREEN,
    KILN_CHANNEL_BLUE,
    KILN_CHANNEL_ALPHA
} kiln_channel;

/* How a texture is sampled when it is minified. The names are OpenGL's. */
typedef enum kiln_filter {
    KILN_FILTER_DEFAULT, /* the file does not say */
    KILN_FILTER_NEAREST,
    KILN_FILTER_LINEAR,
    KILN_FILTER_NEAREST_MIPMAP_NEAREST,
    KILN_FILTER_LINEAR_MIPMAP_NEAREST,
    KILN_FILTER_NEAREST_MIPMAP_LINEAR,
    KILN_FILTER_LINEAR_MIPMAP_LINEAR
} kiln_filter;

/* UVs are scaled, rotated, then offset, as KHR_texture_transform defines. */
typedef struct kiln_texture {
    uint32_t image; /* or KILN_NONE */
    uint32_t uv_set;
    kiln_wrap wrap[2];
    float offset[2];
    float scale[2];
    float rotation;       /* radians */
    float strength;       /* of a normal, height or occlusion map */
    kiln_channel channel; /* of an opacity, metallic or roughness map */
    bool pixelated;       /* magnified without smoothing */
    bool inverted;        /* those maps hold 1 minus the value */
    kiln_filter min_filter;
    kiln_metadata metadata;
} kiln_texture;

typedef enum kiln_map {
    KILN_MAP_BASE_COLOR,
    KILN_MAP_OPACITY,
    KILN_MAP_METALLIC,
    KILN_MAP_ROUGHNESS,
    KILN_MAP_NORMAL,
    KILN_MAP_BUMP, /* heights or normals: exporters put both here, and only the pixels tell */
    KILN_MAP_OCCLUSION,
    KILN_MAP_EMISSIVE,
    KILN_MAP_SPECULAR,
    KILN_MAP_COUNT
} kiln_map;

typedef enum kiln_alpha_mode {
    KILN_ALPHA_OPAQUE,
    KILN_ALPHA_BLEND,
    KILN_ALPHA_MASK
} kiln_alpha_mode;

/* Metallic-roughness, as in glTF and its extensions. A map multiplies its factor. */
typedef struct kiln_material {
    const char *name;
    float base_color[4];
    float metallic;
    float roughness;
    float emissive[3]; /* may be above 1 */
    float specular[3]; /* tints what a non-metal reflects; white is the physical amount */
    float ior;
    float clearcoat;
    float clearcoat_roughness;
    float sheen;
    float anisotropy;
    float anisotropy_rotation; /* radians */
    kiln_alpha_mode alpha_mode;
    float alpha_cutoff; /* of a mask */
    bool double_sided;
    bool unlit;
    kiln_texture maps[KILN_MAP_COUNT];
    kiln_metadata metadata;

    /* kiln_add_material() gives the rest their defaults. If all are zero, they have those too. */

    /* How glTF splits three of the factors above. Parts that no longer give their factor are
     * ignored, so edit the factor, or both. */
    float emissive_color[3]; /* times `emissive_strength` is `emissive` */
    float emissive_strength;
    float specular_color[3]; /* times `specular_factor` is `specular` */
    float specular_factor;
    float sheen_color[3]; /* the largest component is `sheen` */

    /* As the KHR_materials extensions define them. */
    float sheen_roughness;
    float transmission;
    float thickness;
    float attenuation_distance; /* 0: infinite */
    float attenuation_color[3];
    float dispersion;
    float iridescence;
    float iridescence_ior;
    float iridescence_thickness_min; /* nanometres */
    float iridescence_thickness_max;
    float diffuse_transmission;
    float diffuse_transmission_color[3];
    kiln_texture specular_factor_map;
    kiln_texture clearcoat_map;
    kiln_texture clearcoat_roughness_map;
    kiln_texture clearcoat_normal_map;
    kiln_texture anisotropy_map;
    kiln_texture sheen_color_map;
    kiln_texture sheen_roughness_map;
    kiln_texture transmission_map;
    kiln_texture thickness_map;
    kiln_texture iridescence_map;
    kiln_texture iridescence_thickness_map;
    kiln_texture diffuse_transmission_map;
    kiln_texture diffuse_transmission_color_map;
} kiln_material;

/* Looks along its node's -Z, with +Y up. */
typedef struct kiln_camera {
    const char *name;
    bool orthographic;
    float vertical_fov; /* radians, if perspective */
    float half_height;  /* if orthographic */
    float aspect;       /* width over height; 0: the viewport's */
    float near_plane;
    float far_plane;
    kiln_metadata metadata;
} kiln_camera;

typedef enum kiln_light_kind {
    KILN_LIGHT_POINT,
    KILN_LIGHT_SPOT,
    KILN_LIGHT_DIRECTIONAL,
    KILN_LIGHT_AMBIENT
} kiln_light_kind;

/* Shines along its node's -Z. */
typedef struct kiln_light {
    const char *name;
    kiln_light_kind kind;
    float color[3]; /* 0 to 1 */
    float intensity;
    float inner_angle; /* of a spot, in radians from its axis */
    float outer_angle;
    float range; /* beyond which it gives no light; 0: infinite */
    kiln_metadata metadata;
} kiln_light;

typedef enum kiln_property {
    KILN_TRANSLATION,  /* 3 values a key */
    KILN_ROTATION,     /* 4 */
    KILN_SCALE,        /* 3 */
    KILN_MORPH_WEIGHTS /* one for each morph of the node's mesh */
} kiln_property;

typedef enum kiln_interpolation { KILN_LINEAR, KILN_STEP } kiln_interpolation;

typedef struct kiln_track {
    uint32_t node;
    kiln_property property;
    kiln_interpolation interpolation;
    uint32_t key_count;
    float *times; /* seconds, from 0 up, strictly increasing */
    float *values;
} kiln_track;

/* Animates any other value, as KHR_animation_pointer does. `path` is glTF's JSON pointer to the
 * value from its element, such as "pbrMetallicRoughness/baseColorFactor" of a material,
 * "perspective/yfov" of a camera, "intensity" of a light, or
 * "extensions/KHR_node_visibility/visible" of a node. The values are glTF's too. */
typedef struct kiln_pointer_track {
    kiln_element_kind kind;
    uint32_t index; /* of the element */
    const char *path;
    uint32_t width; /* values per key */
    kiln_interpolation interpolation;
    uint32_t key_count;
    float *times; /* seconds, from 0 up, strictly increasing */
    float *values;
} kiln_pointer_track;

/* Holds at most one track for each property of a node. */
typedef struct kiln_clip {
    const char *name;
    uint32_t track_count;
    kiln_track *tracks;
    uint32_t pointer_track_count;
    kiln_pointer_track *pointer_tracks;
    kiln_metadata metadata;
} kiln_clip;

/* A named choice of materials, as in KHR_materials_variants. See kiln_primitive.variants. */
typedef struct kiln_variant {
    const char *name;
    kiln_metadata metadata;
} kiln_variant;

/* One of a glTF file's scenes. The default one has every root that is not `outside_scene`, whatever
 * it lists. */
typedef struct kiln_subscene {
    const char *name;
    uint32_t node_count;
    uint32_t *nodes; /* each stands for the whole tree that it is in */
    kiln_metadata metadata;
} kiln_subscene;

/* A file that the load opened, or looked for in vain. */
typedef struct kiln_file_use {
    const char *path;
    bool found;
} kiln_file_use;

typedef enum kiln_axis {
    KILN_AXIS_DEFAULT,
    KILN_AXIS_X,
    KILN_AXIS_Y,
    KILN_AXIS_Z,
    KILN_AXIS_NEGATIVE_X,
    KILN_AXIS_NEGATIVE_Y,
    KILN_AXIS_NEGATIVE_Z
} kiln_axis;

/* What the coordinates mean. glTF's convention is 1 metre, X, Y and Z. */
typedef struct kiln_space {
    double metres_per_unit;
    kiln_axis right;
    kiln_axis up;
    kiln_axis front;
} kiln_space;

typedef enum kiln_format {
    KILN_FORMAT_UNKNOWN,
    KILN_FORMAT_OBJ,
    KILN_FORMAT_COLLADA,
    KILN_FORMAT_FBX,
    KILN_FORMAT_MD5, /* .md5mesh or .md5anim */
    KILN_FORMAT_GLB,
    KILN_FORMAT_GLTF,
    KILN_FORMAT_RAW,
    KILN_FORMAT_RAW_TEXT,
    KILN_FORMAT_RAW_SKIN,
    KILN_FORMAT_RAW_SKIN_TEXT,
    KILN_FORMAT_RAW_ANIM,
    KILN_FORMAT_RAW_ANIM_TEXT,
    KILN_FORMAT_BUNDLE_CBOR, /* three.js clips */
    KILN_FORMAT_BUNDLE_JSON,
    KILN_FORMAT_OVERKILL, /* a scene or a model of the Overkill Scene Editor; models are written */
    KILN_FORMAT_SCENE,    /* ours, in YAML */
    KILN_FORMAT_BVH,
    KILN_FORMAT_VRM, /* a GLB that holds an avatar */
    KILN_FORMAT_STL,
    KILN_FORMAT_PLY,
    KILN_FORMAT_USDA,
    KILN_FORMAT_USDC,
    KILN_FORMAT_USDZ
} kiln_format;

/* Owns everything that it points to. Values may be edited in place; build.h adds elements. */
typedef struct kiln_scene {
    kiln_format source_format; /* KILN_FORMAT_UNKNOWN if it was not loaded */
    kiln_space source_space;   /* as the file declares it */
    kiln_space space;          /* of the data below */

    kiln_node *nodes;
    kiln_mesh *meshes;
    kiln_skin *skins;
    kiln_material *materials;
    kiln_image *images;
    kiln_camera *cameras;
    kiln_light *lights;
    kiln_clip *clips;
    kiln_warning *warnings;
    kiln_file_use *files;

    uint32_t node_count;
    uint32_t mesh_count;
    uint32_t skin_count;
    uint32_t material_count;
    uint32_t image_count;
    uint32_t camera_count;
    uint32_t light_count;
    uint32_t clip_count;
    uint32_t warning_count;
    uint32_t file_count;

    struct kiln_scene_store *store; /* private */

    kiln_variant *variants;
    kiln_subscene *subscenes; /* there may be none */
    uint32_t variant_count;
    uint32_t subscene_count;
    uint32_t default_subscene; /* 0 if there are none */
    const char *copyright;     /* or NULL */
    kiln_metadata metadata;
} kiln_scene;

/* Releases the scene and all that it holds. NULL is allowed. */
KILN_API void kiln_scene_free(kiln_scene *scene);

/* Returns a copy of a valid scene that shares no memory with it, under the same limits. Release it
 * with kiln_scene_free(). On failure returns NULL and fills `err`. */
KILN_API kiln_scene *kiln_scene_clone(const kiln_scene *scene, kiln_error *err);

/* Edits of the scene, such as kiln_optimize(), report to `progress` and poll `cancel` from now on.
 * Both are copied, and either may be NULL. */
KILN_API void kiln_scene_set_progress(kiln_scene *scene, const kiln_progress *progress,
                                      const kiln_cancel *cancel);

/* Checks the rules that this header states. Loading and saving do so by themselves. */
KILN_API bool kiln_scene_validate(const kiln_scene *scene, kiln_error *err);

/* These return the first match, or KILN_NONE. */
KILN_API uint32_t kiln_find_node(const kiln_scene *scene, const char *name);
KILN_API uint32_t kiln_find_clip(const kiln_scene *scene, const char *name);

/* The time of the clip's last key, in seconds. */
KILN_API double kiln_clip_duration(const kiln_clip *clip);

#ifdef __cplusplus
}
#endif

#endif
