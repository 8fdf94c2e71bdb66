/* Describing a decoded PLY file to the mesh builder. */
#include "formats/ply/reader.h"
#include "mesh/steps.h"
#include "scene/store.h"

/* The slots of a corner, where faces have UVs or colours of their own. */
enum { VERTEX_SLOT, CORNER_SLOT, FACE_SLOT, SLOT_COUNT };

typedef struct face_list {
    KILN_LIST(uint32_t) corners;
    KILN_LIST(uint32_t) sizes;
} face_list;

typedef struct mesh_parts {
    ply_reader *ply;
    kiln_arena *arena;
    KILN_LIST(kiln_primitive_desc) parts;
} mesh_parts;

/* One material for each TextureFile, or one for the colours. Scans are not metal, which glTF would
 * assume without a material. */
static bool add_materials(ply_reader *ply)
{
    kiln_reader *reader = ply->reader;
    kiln_scene *scene = reader->scene;
    size_t texture_count = ply->uvs || ply->has_corner_uvs ? ply->file.texture_names.count : 0;
    for (size_t i = 0; i < texture_count; i++) {
        kiln_span name = ply->file.texture_names.items[i];
        const char *stem = kiln_span_copy(&reader->ctx->scratch, kiln_path_stem(name));
        uint32_t image = KILN_NONE;
        if (!stem || kiln_add_material(scene, stem) == KILN_NONE ||
            !kiln_find_image(&reader->external_files,
                             kiln_in_text(reader->ctx->name, ply->file.bytes, name.data), NULL,
                             name, &image)) {
            return false;
        }
        scene->materials[i].maps[KILN_MAP_BASE_COLOR].image = image;
    }
    kiln_warn_about(reader->ctx, KILN_WARNING_DROPPED, kiln_in_file(reader->ctx->name), NULL,
                    ply->file.texture_names.count - texture_count,
                    "a TextureFile is left out, since the file has no texture coordinates");
    if (!texture_count && (ply->colors || ply->face_colors) &&
        kiln_add_material(scene, "color") == KILN_NONE) {
        return false;
    }
    for (uint32_t i = 0; ply->has_alpha && i < scene->material_count; i++) {
        scene->materials[i].alpha_mode = KILN_ALPHA_BLEND;
    }
    return true;
}

static kiln_primitive_desc part_of(const ply_reader *ply, kiln_topology topology,
                                   const kiln_face_run *runs, size_t run_count)
{
    return (kiln_primitive_desc){.topology = topology,
                                 .material = ply->reader->scene->material_count ? 0 : KILN_NONE,
                                 .slot_count = 1,
                                 .normals = {ply->normals, 3, VERTEX_SLOT},
                                 .colors = {ply->colors, 4, VERTEX_SLOT},
                                 .colors_have_alpha = true,
                                 .uvs = {{ply->uvs, 2, VERTEX_SLOT}},
                                 .runs = runs,
                                 .run_count = run_count};
}

/* The chunks' lists are used as they are. */
static bool add_chunks(mesh_parts *mesh, const ply_element *element, kiln_topology topology)
{
    kiln_face_run *runs = kiln_alloc(mesh->arena, element->chunks.count, sizeof *runs);
    for (size_t i = 0; runs && i < element->chunks.count; i++) {
        const ply_chunk *chunk = &element->chunks.items[i];
        runs[i] = (kiln_face_run){.corners = chunk->indices.items,
                                  .sizes = chunk->sizes.items,
                                  .ring_count = chunk->indices.count ? chunk->sizes.count : 0,
                                  .shading = KILN_SHADE_BY_ANGLE};
    }
    return runs && KILN_APPEND(mesh->arena, &mesh->parts,
                               part_of(mesh->ply, topology, runs, element->chunks.count));
}

static float *join_corner_uvs(kiln_arena *arena, const ply_element *faces)
{
    size_t count = 0;
    for (size_t i = 0; i < faces->chunks.count; i++) {
        count += faces->chunks.items[i].uvs.count;
    }
    float *uvs = kiln_alloc(arena, count, sizeof *uvs);
    for (size_t i = 0, next = 0; uvs && i < faces->chunks.count; i++) {
        for (size_t k = 0; k < faces->chunks.items[i].uvs.count; k++) {
            uvs[next++] = faces->chunks.items[i].uvs.items[k];
        }
    }
    return uvs;
}

/* `lists` has one entry for each material, and a last one for the faces without any. */
static bool sort_faces(mesh_parts *mesh, face_list *lists, size_t material_count)
{
    const ply_reader *ply = mesh->ply;
    uint32_t corner = 0;
    for (size_t c = 0; c < ply->faces->chunks.count; c++) {
        const ply_chunk *chunk = &ply->faces->chunks.items[c];
        for (size_t row = 0, next = 0; row < chunk->row_count; row++) {
            uint32_t face = (uint32_t)(chunk->first_row + row);
            uint32_t size = chunk->sizes.items[row];
            double number = ply->texture_numbers ? ply->texture_numbers[face] : 0;
            bool has_material = number >= 0 && number < (double)material_count;
            face_list *list = &lists[has_material ? (size_t)number : material_count];
            if (!KILN_APPEND(mesh->arena, &list->sizes, size) ||
                !KILN_RESERVE(mesh->arena, &list->corners, (size_t)size * SLOT_COUNT)) {
                return false;
            }
            for (uint32_t i = 0; i < size; i++, list->corners.count += SLOT_COUNT) {
                uint32_t *slots = list->corners.items + list->corners.count;
                slots[VERTEX_SLOT] = chunk->indices.items[next++];
                slots[CORNER_SLOT] = corner++;
                slots[FACE_SLOT] = face;
            }
        }
    }
    return true;
}

static bool add_faces_with_own_values(mesh_parts *mesh)
{
    const ply_reader *ply = mesh->ply;
    uint32_t material_count = ply->reader->scene->material_count;
    face_list *lists = kiln_alloc_zeroed(mesh->arena, material_count + (size_t)1, sizeof *lists);
    kiln_face_run *runs = kiln_alloc(mesh->arena, material_count + (size_t)1, sizeof *runs);
    const float *uvs = join_corner_uvs(mesh->arena, ply->faces);
    if (!lists || !runs || !uvs || !sort_faces(mesh, lists, material_count)) {
        return false;
    }
    for (uint32_t i = 0; i <= material_count; i++) {
        runs[i] = (kiln_face_run){.corners = lists[i].corners.items,
                                  .sizes = lists[i].sizes.items,
                                  .ring_count = lists[i].corners.count ? lists[i].sizes.count : 0,
                                  .shading = KILN_SHADE_BY_ANGLE};
        kiln_primitive_desc part = part_of(ply, KILN_TRIANGLES, &runs[i], 1);
        part.material = i < material_count ? i : KILN_NONE;
        part.slot_count = SLOT_COUNT;
        if (ply->has_corner_uvs) {
            part.uvs[0] = (kiln_attribute_source){uvs, 2, CORNER_SLOT};
        }
        if (ply->face_colors) {
            part.colors = (kiln_attribute_source){ply->face_colors, 4, FACE_SLOT};
        }
        if (runs[i].ring_count && !KILN_APPEND(mesh->arena, &mesh->parts, part)) {
            return false;
        }
    }
    return true;
}

/* Every other triangle of a strip is reversed. Those that only join two strips are left out. */
static size_t unroll_strips(const uint32_t *indices, size_t count, uint32_t *out)
{
    size_t written = 0;
    for (size_t i = 0, length = 0; i < count; i++) {
        length = indices[i] == KILN_NONE ? 0 : length + 1;
        if (length >= 3 && indices[i] != indices[i - 1] && indices[i] != indices[i - 2] &&
            indices[i - 1] != indices[i - 2]) {
            out[written++] = indices[i - (length % 2 ? 2 : 1)];
            out[written++] = indices[i - (length % 2 ? 1 : 2)];
            out[written++] = indices[i];
        }
    }
    return written;
}

static bool add_strips(mesh_parts *mesh)
{
    const ply_element *strips = mesh->ply->strips;
    kiln_face_run *runs = kiln_alloc(mesh->arena, strips->chunks.count, sizeof *runs);
    for (size_t c = 0; runs && c < strips->chunks.count; c++) {
        const ply_chunk *chunk = &strips->chunks.items[c];
        uint32_t *corners = kiln_alloc(mesh->arena, chunk->indices.count, sizeof(uint32_t[3]));
        if (!corners) {
            return false;
        }
        size_t count = 0;
        for (size_t row = 0, first = 0; first < chunk->indices.count;
             first += chunk->sizes.items[row++]) {
            count += unroll_strips(chunk->indices.items + first, chunk->sizes.items[row],
                                   corners + count);
        }
        runs[c] = (kiln_face_run){.corners = corners,
                                  .ring_size = 3,
                                  .ring_count = count / 3,
                                  .shading = KILN_SHADE_BY_ANGLE};
    }
    return runs && KILN_APPEND(mesh->arena, &mesh->parts,
                               part_of(mesh->ply, KILN_TRIANGLES, runs, strips->chunks.count));
}

static bool add_points(mesh_parts *mesh)
{
    uint32_t count = mesh->ply->file.vertex_count;
    uint32_t *corners = kiln_alloc(mesh->arena, count, sizeof *corners);
    kiln_face_run *run = kiln_alloc(mesh->arena, 1, sizeof *run);
    if (!corners || !run) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        corners[i] = i;
    }
    *run = (kiln_face_run){.corners = corners, .ring_size = 1, .ring_count = count};
    return KILN_APPEND(mesh->arena, &mesh->parts, part_of(mesh->ply, KILN_POINTS, run, 1));
}

static bool add_parts(mesh_parts *mesh)
{
    const ply_reader *ply = mesh->ply;
    if (!ply->faces && !ply->strips && !ply->edges) {
        return add_points(mesh);
    }
    bool has_own_values = ply->has_corner_uvs || ply->face_colors || ply->texture_numbers;
    if (ply->faces && !(has_own_values ? add_faces_with_own_values(mesh)
                                       : add_chunks(mesh, ply->faces, KILN_TRIANGLES))) {
        return false;
    }
    return (!ply->strips || add_strips(mesh)) &&
           (!ply->edges || add_chunks(mesh, ply->edges, KILN_LINES));
}

static bool gather_attributes(ply_reader *ply, kiln_mesh *mesh, const uint32_t *sources)
{
    kiln_arena *arena = kiln_scene_arena(ply->reader->scene);
    kiln_context *ctx = ply->file.ctx;
    kiln_attribute *attributes =
        kiln_duplicate(arena, ply->attributes.items, ply->attributes.count, sizeof *attributes);
    for (size_t i = 0; attributes && i < ply->attributes.count; i++) {
        float *values = kiln_alloc(arena, mesh->vertex_count, sizeof *values);
        if (!values) {
            return false;
        }
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            values[v] = attributes[i].values[sources[v]];
        }
        kiln_release(&ctx->scratch, attributes[i].values, ply->file.vertex_count * sizeof *values);
        kiln_warn_about(ctx, KILN_WARNING_REPAIRED, kiln_in_file(ctx->name), NULL,
                        kiln_zero_non_finite(values, mesh->vertex_count),
                        "a value of \"%.200s\" is infinite or not a number, and is set to 0",
                        attributes[i].name + 1);
        attributes[i].values = values;
    }
    mesh->attributes = attributes;
    mesh->attribute_count = attributes ? (uint32_t)ply->attributes.count : 0;
    return attributes != NULL;
}

bool kiln_ply_build(ply_reader *ply)
{
    kiln_context *ctx = ply->file.ctx;
    kiln_scene *scene = ply->reader->scene;
    mesh_parts mesh = {.ply = ply, .arena = &ctx->scratch};
    if (!add_materials(ply) || !add_parts(&mesh)) {
        return false;
    }
    kiln_reader_drop_input(ply->reader);
    uint32_t *sources = NULL;
    const kiln_mesh_desc desc = {.name = kiln_path_stem(kiln_span_of(ctx->name)),
                                 .place = kiln_in_file(ctx->name),
                                 .positions = ply->positions,
                                 .position_stride = 3,
                                 .position_count = ply->file.vertex_count,
                                 .parts = mesh.parts.items,
                                 .part_count = mesh.parts.count,
                                 .uvs_point_up = true,
                                 .vertex_positions = ply->attributes.count ? &sources : NULL};
    uint32_t index = KILN_NONE;
    uint32_t node = KILN_NONE;
    if (!kiln_build_mesh(&ply->reader->builder, &desc, &index)) {
        return false;
    }
    if (index == KILN_NONE) {
        return kiln_fail(ctx, KILN_ERROR_MALFORMED, desc.place,
                         "none of its faces or edges has enough corners to be drawn");
    }
    if ((sources && !gather_attributes(ply, &scene->meshes[index], sources)) ||
        !kiln_append_node(ctx, scene, scene->meshes[index].name, KILN_NONE, &node)) {
        return false;
    }
    scene->nodes[node].mesh = index;
    kiln_vec3_store(ply->origin, scene->nodes[node].transform.translation);
    return true;
}
