/* A small mesh that a scene lists as vertices and faces. */
#include "formats/yaml/reader.h"
#include "scene/material.h"
#include "scene/store.h"

enum { VERTICES, FACES, NORMALS, UVS, COLORS, SMOOTH };
static const char *const KEYS[] = {"vertices", "faces", "normals", "uvs", "colors", "smooth", NULL};

typedef KILN_LIST(uint32_t) index_list;

static bool read_element(const tree_file *file, tree_entry element, size_t width, float *out)
{
    double values[4];
    if (width == 4) {
        bool ok = kiln_tree_color(file, element, out);
        for (size_t i = 0; ok && i < 3; i++) {
            out[i] = kiln_unit_clamp(kiln_to_linear(out[i]));
        }
        return ok;
    }
    if (kiln_tree_numbers(element.value, values) != width) {
        return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, kiln_tree_place(file, element.value),
                         "each of \"%s\" must be a list of %zu numbers", element.key->text, width);
    }
    for (size_t i = 0; i < width; i++) {
        out[i] = (float)values[i];
    }
    return true;
}

/* A width of 4 is a colour. */
static bool read_stream(scene_reader *r, tree_entry entry, size_t count, size_t width,
                        const float **out)
{
    if (!entry.value) {
        return true;
    }
    if (entry.value->kind != TREE_LIST || entry.value->items.count != count) {
        return kiln_tree_refuse(&r->file, entry, "a list with one item for each vertex");
    }
    float *values = kiln_alloc(&r->ctx->scratch, count, width * sizeof *values);
    bool ok = values != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        ok = read_element(&r->file, (tree_entry){entry.key, entry.value->items.items[i]}, width,
                          values + i * width);
    }
    *out = values;
    return ok;
}

static bool read_face(scene_reader *r, const tree_node *face, uint32_t vertex_count,
                      index_list *out)
{
    const kiln_place place = kiln_tree_place(&r->file, face);
    if (face->kind != TREE_LIST || face->items.count < 3) {
        return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place,
                         "a face must be a list of three or more vertices, such as [0, 1, 2]");
    }
    for (size_t i = 0; i < face->items.count; i++) {
        const tree_node *corner = face->items.items[i];
        double index[4] = {-1};
        if (corner->kind != TREE_TEXT || !kiln_tree_numbers(corner, index) || *index < 0 ||
            *index >= vertex_count || *index != floor(*index)) {
            return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place,
                             "a face uses vertex \"%.100s\", but there are %u, counted from 0",
                             corner->text, vertex_count);
        }
        if (!KILN_APPEND(&r->ctx->scratch, out, (uint32_t)*index)) {
            return false;
        }
    }
    return true;
}

bool kiln_yaml_read_mesh(scene_reader *r, tree_entry entry, kiln_scene *model)
{
    const uint64_t triangulation_cost = 16;
    tree_entry keys[KILN_COUNT_OF(KEYS)] = {0};
    if (!kiln_tree_pick(&r->file, entry, "a mesh", KEYS, keys) ||
        !kiln_yaml_charge(r, entry.key, triangulation_cost * entry.value->expanded_size)) {
        return false;
    }
    const tree_node *faces = keys[FACES].value;
    if (!keys[VERTICES].value || !faces || faces->kind != TREE_LIST || !faces->items.count) {
        return kiln_tree_refuse(&r->file, entry, "a map with lists of \"vertices\" and \"faces\"");
    }
    kiln_polygons polygons = {.name = "mesh",
                              .vertex_count = (uint32_t)keys[VERTICES].value->items.count,
                              .face_count = (uint32_t)faces->items.count};
    index_list indices = {0};
    index_list sizes = {0};
    bool ok = read_stream(r, keys[VERTICES], polygons.vertex_count, 3, &polygons.positions) &&
              read_stream(r, keys[NORMALS], polygons.vertex_count, 3, &polygons.normals) &&
              read_stream(r, keys[UVS], polygons.vertex_count, 2, &polygons.uvs) &&
              read_stream(r, keys[COLORS], polygons.vertex_count, 4, &polygons.colors) &&
              kiln_tree_flag(&r->file, keys[SMOOTH], &polygons.smooth);
    for (size_t i = 0; ok && i < faces->items.count; i++) {
        ok = read_face(r, faces->items.items[i], polygons.vertex_count, &indices) &&
             KILN_APPEND(&r->ctx->scratch, &sizes, (uint32_t)faces->items.items[i]->items.count);
    }
    polygons.indices = indices.items;
    polygons.face_sizes = sizes.items;
    if (!ok || kiln_add_node(model, "mesh", KILN_NONE) == KILN_NONE) {
        return false;
    }
    kiln_error err;
    model->nodes->mesh = kiln_add_mesh(model, &polygons, KILN_NONE, &err);
    return model->nodes->mesh != KILN_NONE ||
           kiln_fail(r->ctx, err.status, kiln_tree_place(&r->file, entry.key), "%.500s",
                     err.message);
}
