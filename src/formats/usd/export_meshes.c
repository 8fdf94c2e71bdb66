/* A mesh as a Mesh prim, with a subset for each material, its skin weights and its blend shapes. */
#include "formats/usd/exporter.h"
#include "scene/aabb.h"
#include "scene/morphs.h"

static size_t triangles_in(const kiln_primitive *primitive)
{
    return primitive->topology == KILN_TRIANGLES ? primitive->index_count / 3 : 0;
}

static usd_spec *set_primvar(usd_exporter *e, usd_spec *prim, const char *type, const char *name,
                             const void *data, size_t count)
{
    usd_spec *primvar = kiln_usd_set(e, prim, type, name, data, count);
    kiln_usd_set_metadata(e, primvar, USD_INTERPOLATION, "vertex", 0);
    return primvar;
}

static void export_faces(usd_exporter *e, usd_spec *prim, const kiln_mesh *mesh, size_t face_count)
{
    int32_t *counts = kiln_usd_alloc(e, face_count, sizeof *counts);
    uint32_t *indices = kiln_usd_alloc(e, face_count, 3 * sizeof *indices);
    for (size_t i = 0, face = 0; indices && i < mesh->primitive_count; i++) {
        size_t count = triangles_in(&mesh->primitives[i]);
        memcpy(indices + 3 * face, mesh->indices + mesh->primitives[i].first_index,
               3 * count * sizeof *indices);
        while (count--) {
            counts[face++] = 3;
        }
    }
    kiln_usd_set(e, prim, "int[]", "faceVertexCounts", counts, face_count);
    kiln_usd_set(e, prim, "int[]", "faceVertexIndices", indices, 3 * face_count);
    kiln_usd_set_text(e, prim, "uniform token", "subdivisionScheme", "none");
}

static void export_streams(usd_exporter *e, usd_spec *prim, const kiln_mesh *mesh)
{
    size_t count = mesh->vertex_count;
    kiln_aabb bounds = kiln_mesh_aabb(mesh);
    float *extent = kiln_usd_alloc(e, 6, sizeof *extent);
    if (extent) {
        kiln_vec3_store_floats(bounds.min, extent);
        kiln_vec3_store_floats(bounds.max, extent + 3);
    }
    kiln_usd_set(e, prim, "float3[]", "extent", extent, 2);
    kiln_usd_set(e, prim, "point3f[]", "points", mesh->positions, count);
    if (mesh->normals) {
        set_primvar(e, prim, "normal3f[]", "normals", mesh->normals, count);
    }
    for (uint32_t set = 0; set < mesh->uv_set_count; set++) {
        char name[32];
        float *uvs = kiln_usd_alloc(e, count, 2 * sizeof *uvs);
        for (size_t i = 0; uvs && i < 2 * count; i++) {
            uvs[i] = i % 2 ? 1 - mesh->uvs[set][i] : mesh->uvs[set][i];
        }
        snprintf(name, sizeof name, "primvars:st%.0u", set);
        set_primvar(e, prim, "texCoord2f[]", name, uvs, count);
    }
    float *colors = mesh->colors ? kiln_usd_alloc(e, count, 4 * sizeof *colors) : NULL;
    bool has_alpha = false;
    for (size_t i = 0; colors && i < count; i++) {
        memcpy(colors + 3 * i, mesh->colors + 4 * i, 3 * sizeof *colors);
        colors[3 * count + i] = mesh->colors[4 * i + 3];
        has_alpha |= colors[3 * count + i] < 1;
    }
    if (colors) {
        set_primvar(e, prim, "color3f[]", "primvars:displayColor", colors, count);
    }
    if (has_alpha) {
        set_primvar(e, prim, "float[]", "primvars:displayOpacity", colors + 3 * count, count);
    }
}

static void bind_material(usd_exporter *e, usd_spec *prim, const kiln_mesh *mesh, uint32_t material)
{
    kiln_usd_append(e, prim, USD_API_SCHEMAS, NULL, "MaterialBindingAPI");
    kiln_usd_relate(e, prim, "material:binding",
                    kiln_usd_export_material(e, material, mesh->colors != NULL));
}

static void export_materials(usd_exporter *e, usd_spec *prim, const kiln_mesh *mesh,
                             size_t face_count)
{
    bool is_double_sided = false;
    for (size_t i = 0, first = 0; i < mesh->primitive_count; i++) {
        size_t count = triangles_in(&mesh->primitives[i]);
        uint32_t material = mesh->primitives[i].material;
        first += count;
        if (!count || material == KILN_NONE) {
            continue;
        }
        is_double_sided |= e->scene->materials[material].double_sided;
        if (count == face_count) {
            bind_material(e, prim, mesh, material);
            continue;
        }
        usd_spec *subset =
            kiln_usd_define(e, prim, "GeomSubset", e->scene->materials[material].name);
        int32_t *faces = kiln_usd_alloc(e, count, sizeof *faces);
        for (size_t k = 0; faces && k < count; k++) {
            faces[k] = (int32_t)(first - count + k);
        }
        kiln_usd_set_text(e, prim, "uniform token", "subsetFamily:materialBind:familyType",
                          "nonOverlapping");
        kiln_usd_set_text(e, subset, "uniform token", "elementType", "face");
        kiln_usd_set_text(e, subset, "uniform token", "familyName", "materialBind");
        kiln_usd_set(e, subset, "int[]", "indices", faces, count);
        bind_material(e, subset, mesh, material);
    }
    if (is_double_sided) {
        kiln_usd_set_numbers(e, prim, "uniform bool", "doubleSided", &(double){1});
    }
}

static void export_skin(usd_exporter *e, usd_spec *prim, const kiln_mesh *mesh, uint32_t skin)
{
    size_t count = (size_t)mesh->vertex_count * mesh->influence_count;
    int32_t *joints = kiln_usd_alloc(e, count, sizeof *joints);
    for (size_t i = 0; joints && i < count; i++) {
        if (mesh->weights[i] > 0) {
            joints[i] = (int32_t)e->joint_indices[e->scene->skins[skin].joints[mesh->joints[i]]];
        }
    }
    usd_spec *primvars[] = {
        set_primvar(e, prim, "int[]", "primvars:skel:jointIndices", joints, count),
        set_primvar(e, prim, "float[]", "primvars:skel:jointWeights", mesh->weights, count)};
    for (size_t i = 0; i < 2; i++) {
        kiln_usd_set_metadata(e, primvars[i], USD_ELEMENT_SIZE, "", mesh->influence_count);
    }
    kiln_usd_set_numbers(e, prim, "matrix4d", "primvars:skel:geomBindTransform",
                         e->skins[skin].mesh_bind.m);
}

static bool moves_vertex(const kiln_morph *morph, size_t delta)
{
    bool moves = false;
    for (size_t i = 3 * delta; i < 3 * delta + 3; i++) {
        moves |= morph->position_deltas[i] != 0 ||
                 (morph->normal_deltas && morph->normal_deltas[i] != 0);
    }
    return moves;
}

/* Only the vertices that move are listed. An empty list would mean all, so the first always is. */
static usd_spec *export_blend_shape(usd_exporter *e, usd_spec *prim, const kiln_mesh *mesh,
                                    const kiln_morph *morph, const char *name)
{
    size_t capacity = 1;
    for (size_t i = 0; i < kiln_delta_count(mesh, morph); i++) {
        capacity += moves_vertex(morph, i);
    }
    int32_t *indices = kiln_usd_alloc(e, capacity, sizeof *indices);
    float *offsets = kiln_usd_alloc(e, capacity, 6 * sizeof *offsets);
    size_t count = 0;
    for (size_t i = 0; offsets && i < kiln_delta_count(mesh, morph); i++) {
        if (moves_vertex(morph, i)) {
            indices[count] = (int32_t)kiln_delta_vertex(morph, i);
            memcpy(offsets + 3 * count, morph->position_deltas + 3 * i, 3 * sizeof *offsets);
            if (morph->normal_deltas) {
                memcpy(offsets + 3 * (capacity + count), morph->normal_deltas + 3 * i,
                       3 * sizeof *offsets);
            }
            count++;
        }
    }
    count += !count;
    usd_spec *shape = kiln_usd_define(e, prim, "BlendShape", name);
    kiln_usd_set(e, shape, "uniform int[]", "pointIndices", indices, count);
    kiln_usd_set(e, shape, "uniform vector3f[]", "offsets", offsets, count);
    if (offsets && morph->normal_deltas) {
        kiln_usd_set(e, shape, "uniform vector3f[]", "normalOffsets", offsets + 3 * capacity,
                     count);
    }
    return shape;
}

static void export_deformers(usd_exporter *e, usd_spec *prim, const kiln_mesh *mesh, uint32_t node,
                             bool is_reference)
{
    uint32_t skin = e->scene->nodes[node].skin;
    kiln_usd_append(e, prim, USD_API_SCHEMAS, NULL, "SkelBindingAPI");
    kiln_usd_relate(e, prim, "skel:skeleton",
                    skin == KILN_NONE ? e->first_skeleton : e->skins[skin].skeleton);
    if (skin != KILN_NONE) {
        export_skin(e, prim, mesh, skin);
    }
    if (mesh->morph_count) {
        kiln_usd_set(e, prim, "uniform token[]", "skel:blendShapes", e->channels[node],
                     mesh->morph_count);
    }
    for (uint32_t i = 0; !is_reference && !e->failed && i < mesh->morph_count; i++) {
        kiln_usd_relate(e, prim, "skel:blendShapeTargets",
                        export_blend_shape(e, prim, mesh, &mesh->morphs[i], e->channels[node][i]));
    }
}

void kiln_usd_export_mesh(usd_exporter *e, usd_spec *parent, uint32_t node, bool is_hidden)
{
    const kiln_node *owner = &e->scene->nodes[node];
    const kiln_mesh *mesh = &e->scene->meshes[owner->mesh];
    const usd_spec *first = owner->skin == KILN_NONE ? e->meshes[owner->mesh] : NULL;
    size_t face_count = 0;
    for (uint32_t i = 0; !first && i < mesh->primitive_count; i++) {
        face_count += triangles_in(&mesh->primitives[i]);
        kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, kiln_in_file(e->ctx->name), NULL,
                        mesh->primitives[i].topology != KILN_TRIANGLES,
                        "the lines or points of \"%.200s\" are left out of USD", mesh->name);
    }
    if (!first && !face_count) {
        return;
    }
    usd_spec *prim =
        kiln_usd_define(e, parent, "Mesh", owner->skin == KILN_NONE ? mesh->name : owner->name);
    if (first) {
        kiln_usd_append(e, prim, USD_REFERENCES, first, "");
    } else {
        export_faces(e, prim, mesh, face_count);
        export_streams(e, prim, mesh);
        export_materials(e, prim, mesh, face_count);
        kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, kiln_in_file(e->ctx->name), NULL,
                        mesh->attribute_count,
                        "the custom attributes of \"%.200s\" are left out of USD", mesh->name);
    }
    if (owner->skin != KILN_NONE || mesh->morph_count) {
        export_deformers(e, prim, mesh, node, first != NULL);
    }
    if (is_hidden) {
        kiln_usd_set_text(e, prim, "token", "visibility", "invisible");
    }
    if (!first && owner->skin == KILN_NONE) {
        e->meshes[owner->mesh] = prim;
    }
}
