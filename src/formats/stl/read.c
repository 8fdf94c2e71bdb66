/* Telling text from binary STL, and reading the latter. */
#include "base/encoding.h"
#include "formats/stl/facets.h"
#include "formats/stl/stl.h"
#include "scene/material.h"
#include "scene/store.h"

enum { COLOR_FLAG = 0x8000, PALETTE_SIZE = COLOR_FLAG + 1, CHECKED_RECORDS = 32 };

static uint32_t declared_count(kiln_span bytes)
{
    uint32_t count = 0;
    memcpy(&count, bytes.data + STL_HEADER_SIZE, sizeof count);
    return count;
}

static bool has_declared_size(kiln_span bytes)
{
    return bytes.size >= STL_DATA_START &&
           bytes.size - STL_DATA_START == (uint64_t)declared_count(bytes) * STL_RECORD_SIZE;
}

static bool is_plausible_record(const char *record)
{
    float values[12];
    memcpy(values, record, sizeof values);
    double length = kiln_length(kiln_vec3_of_floats(values));
    bool is_plausible = length == 0 || fabs(length - 1) < 0.01;
    for (size_t i = 3; i < KILN_COUNT_OF(values); i++) {
        is_plausible &= fabsf(values[i]) < 1e12F;
    }
    return is_plausible;
}

/* Binary STL has no signature, so its count and its first records must look right. */
bool kiln_stl_recognises(kiln_span start)
{
    if (kiln_stl_is_text(start)) {
        return true;
    }
    if (start.size < STL_DATA_START + STL_RECORD_SIZE) {
        return false;
    }
    size_t present = (start.size - STL_DATA_START) / STL_RECORD_SIZE;
    bool is_plausible = declared_count(start) >= present;
    for (size_t i = 0; i < present && i < CHECKED_RECORDS; i++) {
        is_plausible &= is_plausible_record(start.data + STL_DATA_START + i * STL_RECORD_SIZE);
    }
    return has_declared_size(start) || (is_plausible && present >= CHECKED_RECORDS);
}

static bool count_records(kiln_reader *reader, size_t *count)
{
    kiln_context *ctx = reader->ctx;
    kiln_span bytes = reader->bytes;
    kiln_place end = kiln_in_bytes(ctx->name, bytes, kiln_span_end(bytes));
    if (bytes.size < STL_DATA_START) {
        return kiln_fail(ctx, KILN_ERROR_TRUNCATED, end,
                         "is cut short, or not STL: it neither starts with \"solid\" nor has a "
                         "whole binary header");
    }
    size_t size = bytes.size - STL_DATA_START;
    *count = declared_count(bytes);
    if (*count > size / STL_RECORD_SIZE) {
        return kiln_fail(
            ctx, KILN_ERROR_TRUNCATED, end,
            "is cut short, or not STL: its header declares %zu facets, but it holds %zu", *count,
            size / STL_RECORD_SIZE);
    }
    /* An exporter that cannot seek leaves the count at 0. */
    if (!*count && size && size % STL_RECORD_SIZE == 0) {
        *count = size / STL_RECORD_SIZE;
        kiln_warn(ctx, KILN_WARNING_REPAIRED,
                  kiln_in_bytes(ctx->name, bytes, bytes.data + STL_HEADER_SIZE),
                  "the header declares no facets, so the %zu that follow are read", *count);
    }
    size_t unread = size - *count * STL_RECORD_SIZE;
    kiln_warn_about(
        ctx, KILN_WARNING_DROPPED, kiln_in_bytes(ctx->name, bytes, kiln_span_end(bytes) - unread),
        NULL, unread >= STL_RECORD_SIZE, "%zu bytes after the last facet are left out", unread);
    return *count || kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name), "has no facets");
}

static uint16_t attribute_of(const stl_facets *facets, size_t index)
{
    uint16_t attribute = 0;
    memcpy(&attribute, facets->records + index * STL_RECORD_SIZE + sizeof(float[12]), 2);
    return attribute;
}

/* Entry COLOR_FLAG is for the facets without a colour of their own. */
static float *make_palette(kiln_arena *arena, bool is_red_low, const float fallback[3])
{
    float levels[32];
    float *palette = kiln_alloc(arena, PALETTE_SIZE, sizeof(float[3]));
    if (!palette) {
        return NULL;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(levels); i++) {
        levels[i] = (float)kiln_to_linear((double)i / 31);
    }
    for (size_t i = 0; i < COLOR_FLAG; i++) {
        for (size_t k = 0; k < 3; k++) {
            palette[3 * i + (is_red_low ? k : 2 - k)] = levels[i >> 5 * k & 31];
        }
    }
    memcpy(palette + 3 * (size_t)COLOR_FLAG, fallback, sizeof(float[3]));
    return palette;
}

/* Magics puts "COLOR=" and the object's colour in the header, and clears a facet's top bit if it
 * has its own. VisCAM and SolidView set that bit instead, and store the channels in reverse. */
static bool read_colors(kiln_reader *reader, stl_solid *solid)
{
    const size_t key_size = strlen("COLOR=");
    const char *key =
        kiln_span_find((kiln_span){reader->bytes.data, STL_HEADER_SIZE - 3}, "COLOR=");
    float object_color[] = {1, 1, 1};
    for (size_t i = 0; key && i < 3; i++) {
        object_color[i] = (float)kiln_to_linear((unsigned char)key[key_size + i] / 255.0);
    }
    uint16_t own_flag = key ? 0 : COLOR_FLAG;
    bool has_own = false;
    for (size_t i = 0; !has_own && i < solid->facets.count; i++) {
        uint16_t attribute = attribute_of(&solid->facets, i);
        has_own = attribute && (attribute & COLOR_FLAG) == own_flag;
    }
    if (!key && !has_own) {
        return true;
    }
    solid->material = kiln_add_material(reader->scene, "color");
    if (solid->material == KILN_NONE) {
        return false;
    }
    if (!has_own) {
        memcpy(reader->scene->materials->base_color, object_color, sizeof object_color);
        return true;
    }
    kiln_arena *scratch = &reader->ctx->scratch;
    uint16_t *colors = kiln_alloc(scratch, solid->facets.count, sizeof *colors);
    for (size_t i = 0; colors && i < solid->facets.count; i++) {
        uint16_t attribute = attribute_of(&solid->facets, i);
        colors[i] =
            (attribute & COLOR_FLAG) == own_flag ? attribute & (COLOR_FLAG - 1) : COLOR_FLAG;
    }
    solid->facet_colors = colors;
    solid->palette = make_palette(scratch, key != NULL, object_color);
    return colors && solid->palette;
}

bool kiln_stl_read(kiln_reader *reader)
{
    /* Many binary files start with "solid" too, so the size decides first. */
    if (!has_declared_size(reader->bytes)) {
        kiln_span text = reader->bytes;
        bool is_marked_utf16 =
            kiln_span_starts(text, "\xFF\xFE") || kiln_span_starts(text, "\xFE\xFF");
        if (is_marked_utf16 || kiln_stl_is_text(kiln_without_byte_order_mark(text))) {
            return kiln_stl_read_text(reader);
        }
    }
    stl_solid solid = {.name = kiln_path_stem(kiln_span_of(reader->ctx->name)),
                       .material = KILN_NONE};
    if (!count_records(reader, &solid.facets.count)) {
        return false;
    }
    solid.facets.records = reader->bytes.data + STL_DATA_START;
    solid.facets.stride = STL_RECORD_SIZE;
    return read_colors(reader, &solid) && kiln_stl_add_solid(reader, &solid);
}
