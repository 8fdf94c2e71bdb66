/* Meshes become geometries. Deformers belong to a geometry, so a mesh is written once for each skin
 * that it has, and once for each node if it has morphs. */
#include "base/table.h"
#include "formats/fbx/writer.h"
#include "scene/material.h"
#include "scene/morphs.h"
#include "scene/outlines.h"

typedef struct written_geometry {
    fbx_id id;
    KILN_LIST(fbx_id) materials;
} written_geometry;

typedef struct geometry_writer {
    fbx_writer *w;
    kiln_arena arena;
    const kiln_mesh *mesh;
    kiln_control_points points;
    KILN_LIST(uint32_t) corners;  /* the vertices of all faces */
    KILN_LIST(uint32_t) polygons; /* their control points, with each face's last one inverted */
    KILN_LIST(uint32_t) slots;    /* the material slot of each face */
    written_geometry *out;
} geometry_writer;

static bool list_primitive(geometry_writer *g, const kiln_primitive *primitive, uint32_t slot)
{
    size_t room = (size_t)primitive->index_count + 1;
    if (!KILN_RESERVE(&g->arena, &g->corners, room) ||
        !KILN_RESERVE(&g->arena, &g->polygons, room) ||
        !KILN_RESERVE(&g->arena, &g->slots, room / 3 + 1)) {
        return false;
    }
    for (size_t i = 0; i < primitive->index_count;) {
        kiln_face face = kiln_face_at(g->mesh, primitive, i, UINT32_MAX);
        for (uint32_t k = 0; k < face.size; k++) {
            uint32_t vertex = kiln_face_corner(&face, k, false);
            uint32_t point = g->points.of_vertex[vertex];
            g->corners.items[g->corners.count++] = vertex;
            g->polygons.items[g->polygons.count++] = k + 1 == face.size ? ~point : point;
        }
        g->slots.items[g->slots.count++] = slot;
        i += face.index_count;
    }
    return true;
}

static bool list_faces(geometry_writer *g)
{
    fbx_writer *w = g->w;
    kiln_table slots = {0};
    for (uint32_t p = 0; p < g->mesh->primitive_count; p++) {
        const kiln_primitive *primitive = &g->mesh->primitives[p];
        if (primitive->topology != KILN_TRIANGLES) {
            continue;
        }
        uint32_t *slot = kiln_table_at(&g->arena, &slots, KILN_KEY_OF(primitive->material));
        if (!slot) {
            return false;
        }
        if (*slot == KILN_NONE) {
            *slot = (uint32_t)g->out->materials.count;
            uint32_t material =
                primitive->material == KILN_NONE ? w->scene->material_count : primitive->material;
            if (!KILN_APPEND(w->scratch, &g->out->materials, w->materials[material])) {
                return false;
            }
        }
        if (!list_primitive(g, primitive, *slot)) {
            return false;
        }
    }
    /* A mesh with no material at all needs no placeholder. */
    if (w->is_clip_file ||
        (slots.count == 1 &&
         kiln_table_get(&slots, KILN_KEY_OF((uint32_t){KILN_NONE})) != KILN_NONE)) {
        g->out->materials.count = 0;
    }
    return true;
}

static void put_faces(geometry_writer *g)
{
    double *positions = kiln_fbx_doubles(g->w, 3 * (size_t)g->points.count);
    for (size_t i = 0; positions && i < 3 * (size_t)g->points.count; i++) {
        positions[i] =
            g->mesh->positions[3 * (size_t)g->points.vertices[i / 3] + i % 3] * g->w->scale;
    }
    kiln_fbx_put_array(g->w, "Vertices", 'd', positions, 3 * (size_t)g->points.count);
    kiln_fbx_put_array(g->w, "PolygonVertexIndex", 'i', g->polygons.items, g->polygons.count);
}

typedef enum layer_kind { NORMALS, BINORMALS, TANGENTS, COLORS, UVS, LAYER_KIND_COUNT } layer_kind;

static const struct {
    const char *record, *values, *indices;
    size_t width;
} LAYERS[LAYER_KIND_COUNT] = {
    {"LayerElementNormal", "Normals", "NormalsIndex", 3},
    {"LayerElementBinormal", "Binormals", "BinormalsIndex", 3},
    {"LayerElementTangent", "Tangents", "TangentsIndex", 3},
    {"LayerElementColor", "Colors", "ColorIndex", 4},
    {"LayerElementUV", "UV", "UVIndex", 2},
};

static bool has_layer(const kiln_mesh *mesh, layer_kind kind, uint32_t set)
{
    const float *streams[] = {mesh->normals, mesh->tangents, mesh->tangents, mesh->colors};
    return kind == UVS ? set < mesh->uv_set_count : !set && streams[kind];
}

static void get_value(const kiln_mesh *mesh, layer_kind kind, uint32_t set, size_t v, double *out)
{
    if (kind == UVS) {
        out[0] = mesh->uvs[set][2 * v];
        out[1] = 1.0 - mesh->uvs[set][2 * v + 1];
    } else if (kind == COLORS) {
        for (size_t i = 0; i < 4; i++) {
            out[i] = i < 3 ? kiln_to_srgb(mesh->colors[4 * v + i]) : mesh->colors[4 * v + i];
        }
    } else {
        kiln_vec3 normal = kiln_vec3_of_floats(mesh->normals + 3 * v);
        kiln_vec3 value = kind == NORMALS ? normal : kiln_vec3_of_floats(mesh->tangents + 4 * v);
        kiln_vec3_store(kind == BINORMALS
                            ? kiln_scaled(kiln_cross(normal, value), mesh->tangents[4 * v + 3])
                            : value,
                        out);
    }
}

static void begin_layer_element(fbx_writer *w, const char *record, uint32_t set, const char *name,
                                const char *mapping)
{
    kiln_fbx_begin(w, record, "i", (int)set);
    kiln_fbx_put(w, "Version", "i", 101);
    kiln_fbx_put(w, "Name", "s", name);
    kiln_fbx_put(w, "MappingInformationType", "s", mapping);
    kiln_fbx_put(w, "ReferenceInformationType", "s", "IndexToDirect");
}

static void put_layer_element(geometry_writer *g, layer_kind kind, uint32_t set)
{
    const char *name = kind == COLORS ? "Color" : "";
    begin_layer_element(g->w, LAYERS[kind].record, set, kind == UVS ? kiln_fbx_uv_names[set] : name,
                        "ByPolygonVertex");
    size_t width = LAYERS[kind].width;
    double *values = kiln_fbx_doubles(g->w, g->mesh->vertex_count * width);
    for (size_t v = 0; values && v < g->mesh->vertex_count; v++) {
        get_value(g->mesh, kind, set, v, values + v * width);
    }
    kiln_fbx_put_array(g->w, LAYERS[kind].values, 'd', values, g->mesh->vertex_count * width);
    kiln_fbx_put_array(g->w, LAYERS[kind].indices, 'i', g->corners.items, g->corners.count);
    kiln_fbx_end(g->w);
}

static void put_reference(fbx_writer *w, const char *record, uint32_t set)
{
    kiln_fbx_begin(w, "LayerElement", "");
    kiln_fbx_put(w, "Type", "s", record);
    kiln_fbx_put(w, "TypedIndex", "i", (int)set);
    kiln_fbx_end(w);
}

static void put_layers(geometry_writer *g)
{
    fbx_writer *w = g->w;
    uint32_t layer_count = g->mesh->uv_set_count ? g->mesh->uv_set_count : 1;
    size_t slot_count = g->out->materials.count;
    for (layer_kind kind = 0; kind < LAYER_KIND_COUNT; kind++) {
        for (uint32_t set = 0; has_layer(g->mesh, kind, set); set++) {
            put_layer_element(g, kind, set);
        }
    }
    if (slot_count) {
        begin_layer_element(w, "LayerElementMaterial", 0, "",
                            slot_count > 1 ? "ByPolygon" : "AllSame");
        kiln_fbx_put_array(w, "Materials", 'i', g->slots.items,
                           slot_count > 1 ? g->slots.count : 1);
        kiln_fbx_end(w);
    }
    for (uint32_t set = 0; set < layer_count; set++) {
        kiln_fbx_begin(w, "Layer", "i", (int)set);
        kiln_fbx_put(w, "Version", "i", 100);
        for (layer_kind kind = 0; kind < LAYER_KIND_COUNT; kind++) {
            if (has_layer(g->mesh, kind, set)) {
                put_reference(w, LAYERS[kind].record, set);
            }
        }
        if (slot_count && !set) {
            put_reference(w, "LayerElementMaterial", 0);
        }
        kiln_fbx_end(w);
    }
}

static bool put_geometry(geometry_writer *g, uint32_t node)
{
    fbx_writer *w = g->w;
    if (!kiln_find_control_points(&g->arena, g->mesh, false, &g->points) || !list_faces(g)) {
        return false;
    }
    fbx_id id = g->out->id =
        kiln_fbx_begin_object(w, FBX_GEOMETRY, g->mesh->name, "Geometry", "Mesh");
    kiln_fbx_begin(w, "Properties70", "");
    kiln_fbx_put_extras(w, &g->mesh->metadata);
    kiln_fbx_end(w);
    kiln_fbx_put(w, "GeometryVersion", "i", 124);
    put_faces(g);
    put_layers(g);
    kiln_fbx_end(w);
    return kiln_fbx_write_skin(w, &g->arena, node, &g->points, id) &&
           kiln_fbx_write_blend_shapes(w, &g->arena, node, &g->points, id);
}

typedef struct mesh_writer {
    fbx_writer *w;
    kiln_table by_use;
    KILN_LIST(written_geometry) geometries;
    bool *is_written; /* by mesh */
} mesh_writer;

/* Roughly the work of writing a mesh again. */
static uint64_t cost_of_copy(const kiln_mesh *mesh)
{
    uint64_t cost = (uint64_t)mesh->index_count * 16 +
                    (uint64_t)mesh->vertex_count * (64 + 16 * mesh->influence_count);
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        cost += 512 + 32 * (uint64_t)kiln_delta_count(mesh, &mesh->morphs[i]);
    }
    return cost;
}

/* Returns the geometry for a node's mesh, or NULL. */
static const written_geometry *geometry_of(mesh_writer *m, uint32_t index)
{
    fbx_writer *w = m->w;
    const kiln_node *node = &w->scene->nodes[index];
    const kiln_mesh *mesh = &w->scene->meshes[node->mesh];
    const uint32_t key[] = {node->mesh, node->skin, mesh->morph_count ? index : KILN_NONE};
    uint32_t *found = kiln_table_at_copy(w->scratch, &m->by_use, KILN_KEY_OF(key));
    if (!found || *found != KILN_NONE) {
        return found ? &m->geometries.items[*found] : NULL;
    }
    *found = (uint32_t)m->geometries.count;
    bool is_copy = m->is_written[node->mesh] || w->is_clip_file;
    if (!kiln_fbx_charge_output(w, is_copy ? cost_of_copy(mesh) : 0) ||
        !KILN_APPEND(w->scratch, &m->geometries, (written_geometry){0})) {
        return NULL;
    }
    m->is_written[node->mesh] = true;
    geometry_writer g = {.w = w,
                         .arena = {.budget = w->scratch->budget},
                         .mesh = mesh,
                         .out = &m->geometries.items[*found]};
    bool ok = put_geometry(&g, index);
    kiln_arena_free(&g.arena);
    return ok ? g.out : NULL;
}

static void warn_of_losses(fbx_writer *w, const kiln_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        kiln_fbx_warn_of_loss(w, "a primitive of lines or points",
                              mesh->primitives[i].topology != KILN_TRIANGLES);
    }
    kiln_fbx_warn_of_loss(w, "a custom vertex attribute", mesh->attribute_count);
}

bool kiln_fbx_write_meshes(fbx_writer *w)
{
    const kiln_scene *scene = w->scene;
    mesh_writer m = {.w = w,
                     .is_written = kiln_alloc_zeroed(w->scratch, scene->mesh_count, sizeof(bool))};
    for (uint32_t i = 0; !w->is_clip_file && i < scene->mesh_count; i++) {
        warn_of_losses(w, &scene->meshes[i]);
    }
    for (uint32_t i = 0; m.is_written && i < scene->node_count; i++) {
        fbx_id model = w->nodes[i].mesh_model;
        if (!model) {
            continue;
        }
        const written_geometry *geometry = geometry_of(&m, i);
        if (!geometry || !kiln_report_progress(w->ctx, "writing", (double)i / scene->node_count)) {
            return false;
        }
        kiln_fbx_link(w, geometry->id, model, NULL);
        for (size_t k = 0; k < geometry->materials.count; k++) {
            kiln_fbx_link(w, geometry->materials.items[k], model, NULL);
        }
    }
    return m.is_written != NULL;
}
