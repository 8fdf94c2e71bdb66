/* UDIM spreads a texture over several images: tile 1001 covers UVs from 0 to 1, each step along U
 * adds 1, and each step along V adds 10. Few formats have it, so each tile gets its own material.
 * The UVs stay as they are, since a repeating texture ignores their whole part. */
#include "io/textures/textures.h"

#include "io/file_names.h"
#include "scene/copy.h"
#include "scene/material_table.h"
#include "scene/store.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_TILE = 1001, COLUMNS = 10, ROWS = 100, TILE_COUNT = COLUMNS * ROWS };

typedef struct tiled_material {
    uint32_t image; /* one of its tiled images, or KILN_NONE */
    uint32_t uv_set;
    bool is_explicit; /* the model says "<UDIM>" */
    bool is_assigned; /* the material itself has become that of a tile */
    uint32_t *sets;   /* by slot, the tiled image that it had at first, or KILN_NONE */
} tiled_material;

typedef struct udim_split {
    kiln_external_files *files;
    tiled_material *tiled; /* for the materials that the reader made */
    uint32_t tiled_count;
    kiln_table materials; /* by material and tile */
    size_t crossing_count;
} udim_split;

/* Exporters that know no UDIM name the first tile, as in "skin.1001.png". */
static bool names_first_tile(const char *path)
{
    kiln_span name = kiln_path_file_name(kiln_span_of(path));
    const char *number = kiln_find_udim_number(name);
    return number && number > name.data && strchr("._", number[-1]) &&
           memcmp(number, "1001", 4) == 0 && strchr("._", number[4]);
}

static bool find_tiled_images(udim_split *self, uint32_t index)
{
    const kiln_scene *scene = self->files->scene;
    tiled_material *tiled = &self->tiled[index];
    bool is_gltf =
        scene->source_format == KILN_FORMAT_GLB || scene->source_format == KILN_FORMAT_GLTF;
    *tiled = (tiled_material){.image = KILN_NONE};
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        const kiln_texture *texture = kiln_texture_of(&scene->materials[index], slot);
        kiln_image_source source = kiln_source_of_image(self->files, texture->image);
        if (!source.path || !kiln_find_udim_number(kiln_span_of(source.path)) ||
            !(source.is_tile_set || (!is_gltf && names_first_tile(source.path)))) {
            continue;
        }
        if (!tiled->sets) {
            tiled->sets =
                kiln_alloc(&self->files->ctx->scratch, kiln_texture_slot_count, sizeof(uint32_t));
            if (!tiled->sets) {
                return false;
            }
            memset(tiled->sets, 0xFF, kiln_texture_slot_count * sizeof(uint32_t));
            tiled->image = texture->image;
            tiled->uv_set = texture->uv_set;
        }
        tiled->sets[slot] = texture->image;
        tiled->is_explicit |= source.is_tile_set;
    }
    return true;
}

/* Returns the tile, counted from 0, that holds the triangle's centre. */
static uint32_t tile_of(const float *uvs, const uint32_t *corners, bool *crosses)
{
    static const float tolerance = 0.01F;
    static const float last[2] = {COLUMNS - 1, ROWS - 1};
    float cell[2];
    for (size_t axis = 0; axis < 2; axis++) {
        float values[3];
        for (size_t i = 0; i < 3; i++) {
            float stored = uvs[2 * (size_t)corners[i] + axis];
            values[i] = axis ? 1 - stored : stored; /* UDIM's V points up */
        }
        cell[axis] = fminf(fmaxf(floorf((values[0] + values[1] + values[2]) / 3), 0), last[axis]);
        for (size_t i = 0; i < 3; i++) {
            *crosses |= fabsf(values[i] - cell[axis] - 0.5F) > 0.5F + tolerance;
        }
    }
    uint32_t tile = (uint32_t)cell[1] * COLUMNS + (uint32_t)cell[0];
    return tile < TILE_COUNT - 1 ? tile : TILE_COUNT - 2; /* the last number is 1999 */
}

/* Returns the UVs if the primitive is to be split, or else NULL. */
static const float *tiled_uvs(const udim_split *self, const kiln_mesh *mesh,
                              const kiln_primitive *primitive)
{
    if (primitive->topology != KILN_TRIANGLES || primitive->material >= self->tiled_count) {
        return NULL;
    }
    const tiled_material *tiled = &self->tiled[primitive->material];
    return tiled->image != KILN_NONE && tiled->uv_set < mesh->uv_set_count
               ? mesh->uvs[tiled->uv_set]
               : NULL;
}

/* A name like "brick_1001.png" is a tile only if no triangle crosses a tile's edge, and every tile
 * that is used has a file. Otherwise the texture simply repeats. */
static bool confirm_tiles(udim_split *self, const kiln_mesh *mesh, const kiln_primitive *primitive)
{
    const float *uvs = tiled_uvs(self, mesh, primitive);
    tiled_material *tiled = uvs ? &self->tiled[primitive->material] : NULL;
    bool is_seen[TILE_COUNT] = {true};
    for (uint32_t i = 0; tiled && !tiled->is_explicit && i + 2 < primitive->index_count; i += 3) {
        bool crosses = false;
        uint32_t tile = tile_of(uvs, mesh->indices + primitive->first_index + i, &crosses);
        uint32_t image = tiled->image;
        if (!crosses && !is_seen[tile] &&
            !kiln_find_udim_tile(self->files, tiled->image, FIRST_TILE + tile, false, &image)) {
            return false;
        }
        is_seen[tile] = true;
        if (crosses || image == KILN_NONE) {
            tiled->image = KILN_NONE;
            break;
        }
    }
    return true;
}

static bool add_tile_material(udim_split *self, uint32_t original, uint32_t tile, uint32_t *out)
{
    kiln_context *ctx = self->files->ctx;
    kiln_scene *scene = self->files->scene;
    tiled_material *tiled = &self->tiled[original];
    *out = original;
    if (tiled->is_assigned) {
        const char *name = kiln_format_text(kiln_scene_arena(scene), "%s.%u",
                                            scene->materials[original].name, FIRST_TILE + tile);
        *out = name ? kiln_import_element(ctx, scene, scene, KILN_ELEMENT_MATERIAL, original,
                                          &(kiln_remap){0})
                    : KILN_NONE;
        if (*out == KILN_NONE) {
            return false;
        }
        scene->materials[*out].name = name;
    }
    tiled->is_assigned = true;
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        kiln_texture *texture = kiln_texture_in(&scene->materials[*out], slot);
        uint32_t set = tiled->sets[slot];
        if (set == KILN_NONE) {
            continue;
        }
        const char *number =
            kiln_find_udim_number(kiln_span_of(kiln_source_of_image(self->files, set).path));
        texture->image = set;
        if (strtoul(number, NULL, 10) != FIRST_TILE + tile &&
            !kiln_find_udim_tile(self->files, set, FIRST_TILE + tile, true, &texture->image)) {
            return false;
        }
        if (tile) {
            texture->wrap[0] = texture->wrap[1] = KILN_WRAP_REPEAT;
        }
    }
    return true;
}

static bool material_for_tile(udim_split *self, uint32_t original, uint32_t tile, uint32_t *out)
{
    const uint32_t key[] = {original, tile};
    uint32_t *known =
        kiln_table_at_copy(&self->files->ctx->scratch, &self->materials, KILN_KEY_OF(key));
    if (!known || (*known == KILN_NONE && !add_tile_material(self, original, tile, known))) {
        return false;
    }
    *out = *known;
    return true;
}

typedef KILN_LIST(kiln_primitive) primitive_list;

/* Sorts the triangles by tile, and adds a primitive for each tile. */
static bool split_primitive(udim_split *self, kiln_mesh *mesh, kiln_primitive whole,
                            const float *uvs, primitive_list *out)
{
    kiln_arena *scratch = &self->files->ctx->scratch;
    uint32_t *indices = mesh->indices + whole.first_index;
    uint32_t *copy = kiln_duplicate(scratch, indices, whole.index_count, sizeof *copy);
    if (!copy) {
        return false;
    }
    uint32_t offsets[TILE_COUNT] = {0};
    for (uint32_t i = 0; i + 2 < whole.index_count; i += 3) {
        bool crosses = false;
        offsets[tile_of(uvs, copy + i, &crosses)] += 3;
        self->crossing_count += crosses;
    }
    for (uint32_t tile = 0, start = 0; tile < TILE_COUNT; tile++) {
        kiln_primitive part = whole;
        part.first_index += start;
        part.index_count = offsets[tile];
        offsets[tile] = start;
        start += part.index_count;
        if (part.index_count && (!material_for_tile(self, whole.material, tile, &part.material) ||
                                 !KILN_APPEND(kiln_scene_arena(self->files->scene), out, part))) {
            return false;
        }
    }
    for (uint32_t i = 0; i + 2 < whole.index_count; i += 3) {
        bool crosses = false;
        uint32_t *offset = &offsets[tile_of(uvs, copy + i, &crosses)];
        memcpy(indices + *offset, copy + i, 3 * sizeof *copy);
        *offset += 3;
    }
    kiln_release(scratch, copy, whole.index_count * sizeof *copy);
    return true;
}

static bool split_mesh(udim_split *self, kiln_mesh *mesh)
{
    kiln_arena *arena = kiln_scene_arena(self->files->scene);
    primitive_list primitives = {0};
    uint32_t *indices = kiln_duplicate(arena, mesh->indices, mesh->index_count, sizeof *indices);
    if (!indices) {
        return false;
    }
    mesh->indices = indices; /* meshes may share theirs */
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        kiln_primitive whole = mesh->primitives[i];
        const float *uvs = tiled_uvs(self, mesh, &whole);
        if (uvs ? !split_primitive(self, mesh, whole, uvs, &primitives)
                : !KILN_APPEND(arena, &primitives, whole)) {
            return false;
        }
    }
    mesh->primitives = primitives.items;
    mesh->primitive_count = (uint32_t)primitives.count;
    return true;
}

static bool has_tiles(const udim_split *self, const kiln_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        if (tiled_uvs(self, mesh, &mesh->primitives[i])) {
            return true;
        }
    }
    return false;
}

bool kiln_split_udim_tiles(kiln_external_files *files)
{
    kiln_context *ctx = files->ctx;
    kiln_scene *scene = files->scene;
    udim_split self = {.files = files, .tiled_count = scene->material_count};
    self.tiled = kiln_alloc(&ctx->scratch, (size_t)self.tiled_count + 1, sizeof *self.tiled);
    bool ok = self.tiled != NULL;
    for (uint32_t i = 0; ok && i < self.tiled_count; i++) {
        ok = find_tiled_images(&self, i);
    }
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        for (uint32_t i = 0; ok && i < scene->meshes[m].primitive_count; i++) {
            ok = confirm_tiles(&self, &scene->meshes[m], &scene->meshes[m].primitives[i]);
        }
    }
    for (uint32_t m = 0; ok && m < scene->mesh_count; m++) {
        ok = !has_tiles(&self, &scene->meshes[m]) || split_mesh(&self, &scene->meshes[m]);
    }
    if (self.crossing_count) {
        kiln_warn_about(
            ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL, self.crossing_count,
            "a triangle is not within one UDIM tile, and shows only the tile nearest its centre");
    }
    return ok;
}
