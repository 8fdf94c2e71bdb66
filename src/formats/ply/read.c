/* Deciding what each of a PLY file's properties means, and decoding them. */
#include "formats/ply/ply.h"
#include "formats/ply/reader.h"
#include "io/georeference.h"
#include "scene/material.h"
#include "scene/store.h"

static const char *const POSITION_NAMES[] = {"x", "y", "z"};
static const char *const NORMAL_NAMES[] = {"nx normal_x", "ny normal_y", "nz normal_z"};
static const char *const UV_NAMES[] = {"s u texture_u texture_s", "t v texture_v texture_t"};
static const char *const COLOR_NAMES[] = {"red r diffuse_red", "green g diffuse_green",
                                          "blue b diffuse_blue", "alpha a diffuse_alpha"};

/* The first property without a use yet that has one of the names; or NULL. */
static ply_property *find_property(const ply_element *element, const char *names, bool is_list)
{
    for (size_t i = 0; element && i < element->properties.count; i++) {
        ply_property *property = &element->properties.items[i];
        if (!property->use && (property->count_type != PLY_NO_TYPE) == is_list &&
            kiln_is_among(property->name, names)) {
            return property;
        }
    }
    return NULL;
}

static ply_element *find_element(const ply_file *file, const char *name)
{
    for (size_t i = 0; i < file->elements.count; i++) {
        if (file->elements.items[i].count &&
            kiln_span_is_nocase(file->elements.items[i].name, name)) {
            return &file->elements.items[i];
        }
    }
    return NULL;
}

/* Allocates `width` floats a row for the named properties, if the first `needed` of them exist. */
static bool add_columns(ply_reader *ply, const ply_element *element, const char *const *names,
                        size_t needed, size_t width, float **out)
{
    for (size_t i = 0; i < needed; i++) {
        if (!find_property(element, names[i], false)) {
            return true;
        }
    }
    *out = kiln_alloc(&ply->file.ctx->scratch, element->count, width * sizeof **out);
    for (size_t i = 0; *out && i < width; i++) {
        ply_property *property = find_property(element, names[i], false);
        if (property) {
            property->use = PLY_COLUMN;
            property->column = *out + i;
            property->stride = width;
        }
    }
    return *out != NULL;
}

/* The property that fills a column; or NULL. */
static ply_property *property_of(const ply_element *element, const float *column)
{
    for (size_t i = 0; i < element->properties.count; i++) {
        if (element->properties.items[i].column == column) {
            return &element->properties.items[i];
        }
    }
    return NULL;
}

/* Integers run to 255 or 65,535. Floats run to 1, unless the file's go well past it. */
static float full_scale(const ply_element *element, const float *colors, size_t channel)
{
    ply_type type = property_of(element, colors + channel)->type;
    if (type == PLY_UINT8) {
        return 255;
    }
    float peak = 0;
    for (size_t i = 0; i < element->count; i++) {
        for (size_t k = channel == 3 ? 3 : 0; k < (channel == 3 ? 4 : 3); k++) {
            peak = colors[4 * i + k] > peak ? colors[4 * i + k] : peak;
        }
    }
    if (type == PLY_FLOAT || type == PLY_DOUBLE) {
        return peak > 2 ? 255 : 1;
    }
    return peak > 255 ? 65535 : 255;
}

/* An alpha of 0 everywhere means that the exporter did not set it. */
static void convert_colors(ply_reader *ply, const ply_element *element, float *colors)
{
    float linear[256];
    for (size_t i = 0; i < KILN_COUNT_OF(linear); i++) {
        linear[i] = (float)kiln_to_linear((double)i / 255);
    }
    bool has_alpha = false;
    for (size_t i = 0; !has_alpha && property_of(element, colors + 3) && i < element->count; i++) {
        has_alpha = colors[4 * i + 3] > 0;
    }
    float scale = full_scale(element, colors, 0);
    float alpha_scale = has_alpha ? full_scale(element, colors, 3) : 1;
    for (float *color = colors; color < colors + 4 * element->count; color += 4) {
        for (size_t k = 0; k < 3; k++) {
            bool is_byte = scale == 255 && color[k] >= 0 && color[k] <= 255 &&
                           color[k] == (float)(int)color[k];
            color[k] = is_byte ? linear[(int)color[k]]
                               : (float)kiln_to_linear(kiln_unit_clamp(color[k] / scale));
        }
        color[3] = has_alpha ? color[3] / alpha_scale : 1;
        ply->has_alpha |= color[3] < 1;
    }
}

/* Any other scalar of a vertex is kept as a custom attribute, under glTF's prefix. */
static bool add_attributes(ply_reader *ply)
{
    kiln_arena *scratch = &ply->file.ctx->scratch;
    kiln_table taken = {0};
    for (size_t i = 0; i < ply->vertices->properties.count; i++) {
        ply_property *property = &ply->vertices->properties.items[i];
        if (property->use || property->count_type) {
            continue;
        }
        const char *name = kiln_format_text(scratch, "_%.*s", KILN_SHOW(property->name));
        name = name ? kiln_unique_name(scratch, &taken, name) : NULL;
        const kiln_attribute attribute = {
            .name = name ? kiln_scene_text(ply->reader->scene, kiln_span_of(name)) : NULL,
            .width = 1,
            .morph = KILN_NONE,
            .values = kiln_alloc(scratch, ply->vertices->count, sizeof(float)),
        };
        if (!attribute.name || !attribute.values ||
            !KILN_APPEND(scratch, &ply->attributes, attribute)) {
            return false;
        }
        property->use = PLY_COLUMN;
        property->column = attribute.values;
        property->stride = 1;
    }
    return true;
}

/* A distant model is decoded again, so that its origin is subtracted before rounding. */
static bool recentre(ply_reader *ply)
{
    kiln_scene *scene = ply->reader->scene;
    size_t count = ply->vertices->count;
    if (!kiln_has_far_values(ply->positions, 3 * count, kiln_far_distance(scene->source_space))) {
        return true;
    }
    kiln_position_sums sums = {0};
    for (const float *p = ply->positions; p < ply->positions + 3 * count; p += 3) {
        kiln_include_position(&sums, (const double[]){p[0], p[1], p[2]});
    }
    kiln_georeference geo = {.ctx = ply->file.ctx, .scene = scene};
    ply->origin = kiln_choose_origin(&geo, kiln_in_file(geo.ctx->name), sums);
    if (kiln_length(ply->origin) == 0) {
        return true;
    }
    double origin[3];
    kiln_vec3_store(ply->origin, origin);
    for (size_t i = 0; i < 3; i++) {
        property_of(ply->vertices, ply->positions + i)->origin = origin[i];
    }
    for (size_t i = 0; i < ply->vertices->chunks.count; i++) {
        ply->vertices->chunks.items[i].long_row_count = 0;
        ply->vertices->chunks.items[i].rounded_count = 0;
    }
    return kiln_ply_decode(&ply->file, ply->vertices);
}

static bool are_all_zero(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] != 0) {
            return false;
        }
    }
    return true;
}

static bool read_vertices(ply_reader *ply)
{
    kiln_context *ctx = ply->file.ctx;
    if (!add_columns(ply, ply->vertices, POSITION_NAMES, 3, 3, &ply->positions)) {
        return false;
    }
    if (!ply->vertices || !ply->positions) {
        return kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name),
                         "has no vertices with the properties x, y and z");
    }
    ply->file.vertex_count = (uint32_t)ply->vertices->count;
    if (!add_columns(ply, ply->vertices, NORMAL_NAMES, 3, 3, &ply->normals) ||
        !add_columns(ply, ply->vertices, UV_NAMES, 2, 2, &ply->uvs) ||
        !add_columns(ply, ply->vertices, COLOR_NAMES, 3, 4, &ply->colors) || !add_attributes(ply) ||
        !kiln_ply_decode(&ply->file, ply->vertices) || !recentre(ply)) {
        return false;
    }
    /* Scanners often declare normals and leave them at zero. */
    if (ply->normals && are_all_zero(ply->normals, 3 * ply->vertices->count)) {
        ply->normals = NULL;
    }
    if (ply->colors) {
        convert_colors(ply, ply->vertices, ply->colors);
    }
    return true;
}

static bool use_index_list(ply_reader *ply, const ply_element *element, ply_use use)
{
    ply_property *list = find_property(element, "vertex_indices vertex_index", true);
    if (!list) {
        return kiln_fail(ply->file.ctx, KILN_ERROR_MALFORMED,
                         kiln_in_text(ply->file.ctx->name, ply->file.bytes, element->name.data),
                         "the element \"%.*s\" has no list called vertex_indices",
                         KILN_SHOW(element->name));
    }
    list->use = use;
    return true;
}

static bool read_faces(ply_reader *ply)
{
    static const char *const texture_number[] = {"texnumber"};
    ply_property *uvs = find_property(ply->faces, "texcoord", true);
    if (uvs) {
        uvs->use = PLY_UVS;
        ply->has_corner_uvs = true;
    }
    if (!use_index_list(ply, ply->faces, PLY_INDICES) ||
        !add_columns(ply, ply->faces, texture_number, 1, 1, &ply->texture_numbers) ||
        (!ply->colors && !add_columns(ply, ply->faces, COLOR_NAMES, 3, 4, &ply->face_colors)) ||
        !kiln_ply_decode(&ply->file, ply->faces)) {
        return false;
    }
    if (ply->face_colors) {
        convert_colors(ply, ply->faces, ply->face_colors);
    }
    return true;
}

static bool read_edges(ply_reader *ply)
{
    ply_property *first = find_property(ply->edges, "vertex1", false);
    ply_property *second = find_property(ply->edges, "vertex2", false);
    ply_property *list = find_property(ply->edges, "vertex_indices vertex_index", true);
    if (first && second) {
        first->use = second->use = PLY_INDICES;
    } else if (list) {
        list->use = PLY_INDICES;
    } else {
        ply->edges = NULL;
        return true;
    }
    return kiln_ply_decode(&ply->file, ply->edges);
}

static void warn_of_losses(const ply_reader *ply, const ply_element *element)
{
    kiln_context *ctx = ply->file.ctx;
    kiln_place place = kiln_in_file(ctx->name);
    if (!element->is_decoded) {
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, place, NULL, element->count > 0,
                        "the element \"%.*s\" is left out", KILN_SHOW(element->name));
        return;
    }
    for (size_t i = 0; i < element->properties.count; i++) {
        const ply_property *property = &element->properties.items[i];
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, place, NULL, !property->use,
                        "the property \"%.*s\" of \"%.*s\" is left out", KILN_SHOW(property->name),
                        KILN_SHOW(element->name));
    }
    for (size_t i = 0; i < element->chunks.count; i++) {
        const ply_chunk *chunk = &element->chunks.items[i];
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, place, NULL, chunk->long_row_count,
                        "a %.*s has more values than the header declares, and those are left out",
                        KILN_SHOW(element->name));
        kiln_warn_about(
            ctx, KILN_WARNING_DROPPED, place, NULL, chunk->unfitting_uv_count,
            "a face does not have two texture coordinates for each corner, and gets none");
        kiln_warn_about(
            ctx, KILN_WARNING_APPROXIMATED, place, NULL, chunk->rounded_count,
            "a value of a custom property is too large for a 32-bit float to keep whole");
    }
}

static bool read_elements(ply_reader *ply)
{
    ply_file *file = &ply->file;
    if (!kiln_ply_parse_header(file) || !kiln_ply_find_rows(file)) {
        return false;
    }
    ply->vertices = find_element(file, "vertex");
    ply->faces = find_element(file, "face");
    ply->strips = find_element(file, "tristrips");
    ply->edges = find_element(file, "edge");
    if (!read_vertices(ply) || (ply->faces && !read_faces(ply)) ||
        (ply->edges && !read_edges(ply))) {
        return false;
    }
    if (ply->strips &&
        !(use_index_list(ply, ply->strips, PLY_STRIPS) && kiln_ply_decode(file, ply->strips))) {
        return false;
    }
    for (size_t i = 0; i < file->elements.count; i++) {
        warn_of_losses(ply, &file->elements.items[i]);
    }
    if (file->copyright.size) {
        ply->reader->scene->copyright = kiln_scene_text(ply->reader->scene, file->copyright);
    }
    return !file->copyright.size || ply->reader->scene->copyright;
}

bool kiln_ply_read(kiln_reader *reader)
{
    ply_reader ply = {.reader = reader, .file = {.ctx = reader->ctx, .bytes = reader->bytes}};
    bool ok = read_elements(&ply) && kiln_ply_build(&ply);
    kiln_ply_free(&ply.file);
    return ok;
}
