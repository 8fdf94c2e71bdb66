/* The parts that turn a scene into one layer. After a lack of memory, the functions that build the
 * layer do nothing and return NULL, so `failed` needs to be checked only at the end. */
#ifndef KILN_FORMATS_USD_EXPORTER_H
#define KILN_FORMATS_USD_EXPORTER_H

#include "anim/keys.h"
#include "base/maths.h"
#include "formats/usd/layer.h"
#include "io/writer.h"

/* An image as a PNG or JPEG file beside the layer or in its package. */
typedef struct usd_image_file {
    const char *name; /* NULL if the image cannot be written */
    kiln_span bytes;
    bool is_prepared;
} usd_image_file;

/* The skeleton that a skin uses. */
typedef struct usd_skin_binding {
    const usd_spec *skeleton;
    kiln_matrix mesh_bind;
} usd_skin_binding;

typedef struct usd_exporter {
    kiln_writer *writer;
    kiln_context *ctx;
    const kiln_scene *scene;
    usd_pool pool;
    usd_layer *layer;
    usd_spec *root;
    bool failed;
    kiln_table names; /* the next number for each name below each prim */

    const kiln_clip *clip;    /* may be NULL */
    kiln_node_tracks *tracks; /* by node */
    double rate;              /* time codes per second */

    usd_spec *looks;
    const usd_spec **materials; /* by material, without and then with vertex colours */
    usd_image_file *images;     /* by image, as it is and then as normals made from heights */
    const usd_spec **meshes;    /* by mesh: the prim that its later instances reference */

    uint32_t *joint_indices; /* by node; KILN_NONE if it is no joint */
    usd_skin_binding *skins;
    const usd_spec *first_skeleton;
    const char ***channels; /* by node and morph: its name in the animation */
} usd_exporter;

/* export_specs.c. Values keep pointers to their data, which must last until the layer is written.
 */

void *kiln_usd_alloc(usd_exporter *e, size_t count, size_t size); /* zeroed */

/* A valid identifier that is like `name`, and that no earlier call with this `scope` gave. */
const char *kiln_usd_identifier(usd_exporter *e, const void *scope, const char *name);

/* `name` is made valid and unique. If that changes it, it is kept as the prim's display name. */
usd_spec *kiln_usd_define(usd_exporter *e, usd_spec *parent, const char *type, const char *name);

/* `type` may start with "uniform ". Without `data`, the attribute has no default value. */
usd_spec *kiln_usd_set(usd_exporter *e, usd_spec *prim, const char *type, const char *name,
                       const void *data, size_t count);

/* These copy their one value. */
usd_spec *kiln_usd_set_numbers(usd_exporter *e, usd_spec *prim, const char *type, const char *name,
                               const double *numbers);
void kiln_usd_set_text(usd_exporter *e, usd_spec *prim, const char *type, const char *name,
                       const char *text);

/* Gives an attribute `sample_count` time samples of `count` elements each. Returns their zeroed
 * numbers, for the caller to fill. */
void *kiln_usd_set_samples(usd_exporter *e, usd_spec *attribute, const float *seconds,
                           size_t sample_count, size_t count);

void kiln_usd_set_metadata(usd_exporter *e, usd_spec *spec, usd_key key, const char *text,
                           double number);

/* Appends a path, or else a name, to a list of targets, connections, references or schemas. */
void kiln_usd_append(usd_exporter *e, usd_spec *spec, usd_key key, const usd_spec *target,
                     const char *name);
usd_spec *kiln_usd_relate(usd_exporter *e, usd_spec *prim, const char *name,
                          const usd_spec *target);

/* export_motion.c */

typedef KILN_LIST(float) usd_times;

/* Adds the times at which linear samples follow a track, which may be NULL. */
void kiln_usd_add_track_times(usd_exporter *e, const kiln_track *track, usd_times *times);
void kiln_usd_finish_times(usd_times *times);
void kiln_usd_export_transform(usd_exporter *e, usd_spec *prim, uint32_t node);

/* export_skeletons.c */
bool kiln_usd_export_skeletons(usd_exporter *e);

/* export_meshes.c */
void kiln_usd_export_mesh(usd_exporter *e, usd_spec *parent, uint32_t node, bool is_hidden);

/* export_materials.c: returns the material's prim. */
const usd_spec *kiln_usd_export_material(usd_exporter *e, uint32_t index, bool has_vertex_colors);

/* package.c: the layer, then its images. */
bool kiln_usd_write_package(usd_exporter *e, kiln_span layer);

#endif
