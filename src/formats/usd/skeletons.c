/* UsdSkel: a skeleton's joints become nodes, and its animation their tracks. */
#include "formats/usd/importer.h"
#include "scene/skins.h"

/* What was made of a Skeleton prim, the last time that it was visited. */
typedef struct skeleton {
    kiln_table joints; /* by name */
    uint32_t first_node;
    usd_attribute binds;
} skeleton;

typedef struct joint_motion {
    const usd_importer *importer;
    usd_attribute translations, rotations, scales;
    size_t index; /* among the animation's joints */
    kiln_transform rest;
} joint_motion;

static const usd_value *names_in(usd_importer *importer, const usd_prim *prim, const char *name)
{
    const usd_value *names = prim ? kiln_usd_static(importer, prim, name) : NULL;
    return names && names->kind == USD_TOKENS && names->count ? names : NULL;
}

static kiln_matrix matrix_at(const usd_importer *importer, const usd_attribute *attribute,
                             size_t index)
{
    kiln_matrix matrix = kiln_matrix_identity();
    kiln_usd_numbers(attribute, importer->start, index, 16, matrix.m);
    return matrix;
}

/* A joint's name is its path. Its parent is the nearest joint whose path starts that one. */
static uint32_t parent_joint(const skeleton *self, kiln_span path)
{
    for (path = kiln_path_folder(path); path.size; path = kiln_path_folder(path)) {
        path.size--;
        uint32_t parent = kiln_table_get(&self->joints, path);
        if (parent != KILN_NONE) {
            return parent;
        }
    }
    return KILN_NONE;
}

static bool add_joints(usd_importer *importer, const usd_prim *prim, skeleton *self, uint32_t node)
{
    const usd_value *paths = names_in(importer, prim, "joints");
    const usd_value *names = names_in(importer, prim, "jointNames");
    usd_attribute rests = kiln_usd_attribute(&importer->stage, prim, "restTransforms");
    for (size_t i = 0; paths && i < paths->count; i++) {
        kiln_span path = kiln_span_of(paths->tokens[i]);
        uint32_t parent = parent_joint(self, path);
        kiln_matrix rest = matrix_at(importer, &self->binds, i);
        if (!kiln_usd_numbers(&rests, importer->start, i, 16, rest.m) && parent != KILN_NONE) {
            kiln_matrix above = matrix_at(importer, &self->binds, parent);
            above = kiln_matrix_inverse(&above);
            rest = kiln_matrix_multiply(&above, &rest);
        }
        const char *name =
            names && i < names->count ? names->tokens[i] : kiln_path_file_name(path).data;
        uint32_t *slot = kiln_table_at(&importer->ctx->scratch, &self->joints, path);
        uint32_t joint = KILN_NONE;
        if (!slot || !kiln_usd_charge(&importer->stage, 1 + path.size / 64) ||
            !kiln_append_node(importer->ctx, importer->scene, name,
                              parent == KILN_NONE ? node : self->first_node + parent, &joint)) {
            return false;
        }
        *slot = (uint32_t)i;
        kiln_matrix_decompose(&rest, &importer->scene->nodes[joint].transform);
    }
    return true;
}

static kiln_transform joint_at(const joint_motion *motion, double time)
{
    kiln_transform transform = motion->rest;
    kiln_quat rotation = kiln_quat_of(transform.rotation);
    kiln_usd_numbers(&motion->translations, time, motion->index, 3, transform.translation);
    kiln_usd_quat(&motion->rotations, time, motion->index, &rotation);
    kiln_usd_numbers(&motion->scales, time, motion->index, 3, transform.scale);
    kiln_quat_store(rotation, transform.rotation);
    return transform;
}

static void evaluate(void *source, double seconds, bool before, double *values)
{
    (void)before;
    const joint_motion *motion = source;
    kiln_transform transform = joint_at(motion, seconds * motion->importer->rate);
    kiln_transform_to_row(&transform, values);
}

/* An animation that never moves is a pose, and replaces the rest pose. */
static bool animate_joints(usd_importer *importer, const usd_prim *animation, const skeleton *self)
{
    usd_stage *stage = &importer->stage;
    const usd_value *names = names_in(importer, animation, "joints");
    if (!names) {
        return true;
    }
    joint_motion motion = {importer, kiln_usd_attribute(stage, animation, "translations"),
                           kiln_usd_attribute(stage, animation, "rotations"),
                           .scales = kiln_usd_attribute(stage, animation, "scales")};
    usd_key_times times = {0};
    bool ok = kiln_usd_add_key_times(importer, &motion.translations, true, &times) &&
              kiln_usd_add_key_times(importer, &motion.rotations, true, &times) &&
              kiln_usd_add_key_times(importer, &motion.scales, true, &times);
    times.count = kiln_merge_key_times(times.items, times.count);
    bool moves = kiln_usd_moves_in_clip(importer, times) &&
                 (kiln_usd_varies(&motion.translations) || kiln_usd_varies(&motion.rotations) ||
                  kiln_usd_varies(&motion.scales));
    bool *is_done =
        kiln_alloc_zeroed(&stage->temporary, importer->scene->node_count - self->first_node, 1);
    for (; ok && is_done && motion.index < names->count; motion.index++) {
        uint32_t joint = kiln_table_get(&self->joints, kiln_span_of(names->tokens[motion.index]));
        if (joint == KILN_NONE || is_done[joint]) {
            continue;
        }
        is_done[joint] = true;
        uint32_t node = self->first_node + joint;
        motion.rest = importer->scene->nodes[node].transform;
        if (moves) {
            ok = kiln_usd_add_motion(
                importer, (kiln_motion){node, .evaluate = evaluate, .source = &motion}, times);
        } else {
            importer->scene->nodes[node].transform = joint_at(&motion, importer->start);
        }
    }
    return ok && is_done;
}

bool kiln_usd_add_skeleton(usd_importer *importer, usd_prim *prim, uint32_t node)
{
    skeleton *self = prim->imported = kiln_alloc(&importer->ctx->scratch, 1, sizeof *self);
    if (!self) {
        return false;
    }
    *self = (skeleton){.first_node = importer->scene->node_count,
                       .binds = kiln_usd_attribute(&importer->stage, prim, "bindTransforms")};
    const usd_prim *animation = kiln_usd_inherited_target(importer, prim, "skel:animationSource");
    return add_joints(importer, prim, self, node) && animate_joints(importer, animation, self);
}

static const usd_prim *skeleton_of(usd_importer *importer, const usd_prim *mesh)
{
    const usd_prim *prim = kiln_usd_inherited_target(importer, mesh, "skel:skeleton");
    return prim && kiln_usd_is(prim, "Skeleton") ? prim : NULL;
}

const usd_value *kiln_usd_mesh_joints(usd_importer *importer, const usd_prim *prim)
{
    const usd_prim *bound = skeleton_of(importer, prim);
    const usd_prim *owner = NULL;
    kiln_usd_inherited(importer, prim, "skel:joints", &owner);
    const usd_value *own = bound ? names_in(importer, owner, "skel:joints") : NULL;
    kiln_warn_about(importer->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_usd_prim_place(prim), NULL,
                    !bound, "\"%.200s\" has joint weights but no skeleton", prim->path->name);
    return own ? own : names_in(importer, bound, "joints");
}

static bool attach_skin(usd_importer *importer, usd_skinned_mesh mesh)
{
    const usd_prim *prim = skeleton_of(importer, mesh.prim);
    const usd_value *names = kiln_usd_mesh_joints(importer, mesh.prim);
    kiln_joint *joints =
        prim && names ? kiln_alloc(&importer->stage.temporary, names->count, sizeof *joints) : NULL;
    if (!joints || !kiln_usd_charge(&importer->stage, names->count)) {
        return false;
    }
    const skeleton *self = prim->imported;
    const usd_prim *owner = NULL;
    usd_attribute bind =
        kiln_usd_inherited(importer, mesh.prim, "primvars:skel:geomBindTransform", &owner);
    kiln_matrix mesh_bind = matrix_at(importer, &bind, 0);
    for (size_t i = 0; i < names->count; i++) {
        kiln_span path = kiln_span_of(names->tokens[i]);
        uint32_t joint = self ? kiln_table_get(&self->joints, path) : KILN_NONE;
        joints[i] = (kiln_joint){KILN_NONE, kiln_matrix_identity(), kiln_path_file_name(path)};
        if (joint != KILN_NONE) {
            kiln_matrix matrix = matrix_at(importer, &self->binds, joint);
            matrix = kiln_matrix_inverse(&matrix);
            joints[i].node = self->first_node + joint;
            joints[i].name = kiln_span_of(importer->scene->nodes[joints[i].node].name);
            joints[i].inverse_bind = kiln_matrix_multiply(&matrix, &mesh_bind);
        }
        kiln_warn_about(importer->ctx, KILN_WARNING_BROKEN_REFERENCE,
                        kiln_usd_prim_place(mesh.prim), NULL, joint == KILN_NONE,
                        "the joint \"%.200s\" is in no visible skeleton", names->tokens[i]);
    }
    const char *method =
        kiln_usd_static_text(importer, mesh.prim, "primvars:skel:skinningMethod", "");
    kiln_warn_about(importer->ctx, KILN_WARNING_APPROXIMATED, kiln_usd_prim_place(mesh.prim), NULL,
                    strcmp(method, "dualQuaternion") == 0,
                    "the dual-quaternion skin of \"%.200s\" is blended linearly",
                    mesh.prim->path->name);
    const kiln_skin_desc desc = {prim->path->name, joints, (uint32_t)names->count,
                                 kiln_matrix_identity()};
    return kiln_attach_skin(importer->ctx, importer->scene, mesh.node, &desc);
}

bool kiln_usd_attach_skins(usd_importer *importer)
{
    for (size_t i = 0; i < importer->skinned.count; i++) {
        if (!attach_skin(importer, importer->skinned.items[i])) {
            return false;
        }
    }
    importer->skinned.count = 0;
    return true;
}
