/* Access to the document that checks every type and index. */
#include "base/maths.h"
#include "formats/gltf/reader.h"

static const char *const LIST_NAMES[GLTF_LIST_COUNT] = {
    "accessors", "animations", "buffers",   "bufferViews", "cameras",
    "images",    "lights",     "materials", "meshes",      "nodes",
    "samplers",  "scenes",     "skins",     "textures",    "variants",
};

static const kiln_json *holder_of(const gltf_reader *gltf, gltf_list list)
{
    gltf_item root = {.json = gltf->document};
    if (list == GLTF_LIGHT_LIST) {
        return kiln_gltf_extension(root, kiln_gltf_extensions[GLTF_LIGHTS]).json;
    }
    if (list == GLTF_VARIANT_LIST) {
        return kiln_gltf_extension(root, kiln_gltf_extensions[GLTF_VARIANTS]).json;
    }
    return root.json;
}

bool kiln_gltf_find_lists(gltf_reader *gltf)
{
    for (size_t list = 0; list < GLTF_LIST_COUNT; list++) {
        gltf->lists[list] = kiln_json_member(holder_of(gltf, (gltf_list)list), LIST_NAMES[list]);
        bool is_data = list == GLTF_ACCESSORS || list == GLTF_VIEWS;
        size_t count = kiln_json_length(gltf->lists[list]);
        bool has_objects = !gltf->lists[list] || kiln_json_is(gltf->lists[list], KILN_JSON_ARRAY);
        for (size_t i = 0; i < count; i++) {
            const kiln_json *element = kiln_json_at(gltf->lists[list], i);
            has_objects = has_objects && kiln_json_is(element, KILN_JSON_OBJECT);
            gltf->has_accessor_attachments |= is_data && kiln_gltf_has_attachments(element);
        }
        if (!has_objects) {
            return kiln_fail(gltf->ctx, KILN_ERROR_MALFORMED, kiln_in_file(gltf->ctx->name),
                             "\"%s\" must be an array of objects", LIST_NAMES[list]);
        }
        gltf->remap[list] = kiln_alloc(gltf->scratch, count, sizeof(uint32_t));
        if (!gltf->remap[list]) {
            return false;
        }
        memset(gltf->remap[list], 0xFF, count * sizeof(uint32_t));
    }
    gltf->buffers = kiln_alloc_zeroed(gltf->scratch, kiln_gltf_count(gltf, GLTF_BUFFERS),
                                      sizeof *gltf->buffers);
    gltf->decoded_views = kiln_alloc_zeroed(gltf->scratch, kiln_gltf_count(gltf, GLTF_VIEWS),
                                            sizeof *gltf->decoded_views);
    return gltf->buffers && gltf->decoded_views;
}

uint32_t kiln_gltf_count(const gltf_reader *gltf, gltf_list list)
{
    return (uint32_t)kiln_json_length(gltf->lists[list]);
}

const char *kiln_gltf_list_name(gltf_list list)
{
    return LIST_NAMES[list];
}

gltf_item kiln_gltf_item(const gltf_reader *gltf, gltf_list list, uint32_t index)
{
    return (gltf_item){
        .json = kiln_json_at(gltf->lists[list], index), .list = list, .index = index};
}

gltf_item kiln_gltf_inside(gltf_item owner, const char *key)
{
    owner.json = kiln_json_member(owner.json, key);
    return owner;
}

gltf_item kiln_gltf_extension(gltf_item owner, const char *name)
{
    return kiln_gltf_inside(kiln_gltf_inside(owner, "extensions"), name);
}

void kiln_gltf_set_error(gltf_reader *gltf, gltf_item item, const char *format, ...)
{
    char text[500];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kiln_set_error(gltf->ctx, KILN_ERROR_MALFORMED, kiln_in_file(gltf->ctx->name), "%s[%u] %s",
                   LIST_NAMES[item.list], item.index, text);
}

/* Some exporters write every number with a decimal point. */
static bool is_whole(double value, double limit)
{
    return value >= 0 && value < limit && value == (double)(int64_t)value;
}

bool kiln_gltf_resolve(gltf_reader *gltf, gltf_item owner, const kiln_json *index, gltf_list list,
                       gltf_item *out)
{
    *out = (gltf_item){.list = list};
    if (index && !kiln_json_is(index, KILN_JSON_NUMBER)) {
        return kiln_gltf_fail(gltf, owner, "needs a number as its index into \"%s\"",
                              LIST_NAMES[list]);
    }
    double number = kiln_json_number(index);
    if (index && !is_whole(number, kiln_gltf_count(gltf, list))) {
        return kiln_gltf_fail(gltf, owner,
                              "has the index %.15g into \"%s\", but needs a whole number below %u",
                              number, LIST_NAMES[list], kiln_gltf_count(gltf, list));
    }
    *out = index ? kiln_gltf_item(gltf, list, (uint32_t)number) : *out;
    return true;
}

bool kiln_gltf_follow(gltf_reader *gltf, gltf_item owner, const char *key, gltf_list list,
                      gltf_item *out)
{
    return kiln_gltf_resolve(gltf, owner, kiln_json_member(owner.json, key), list, out);
}

bool kiln_gltf_size(gltf_reader *gltf, gltf_item item, const char *key, size_t *out)
{
    const double limit = 0x1p40;
    const kiln_json *json = kiln_json_member(item.json, key);
    double number = kiln_json_number(json);
    if (json && (json->type != KILN_JSON_NUMBER || !is_whole(number, limit))) {
        return kiln_gltf_fail(gltf, item, "needs a whole number from 0 up as its \"%s\"", key);
    }
    /* With this bound, callers can add two sizes even where a size_t has 32 bits. */
    if (json && (uint64_t)number > PTRDIFF_MAX) {
        return kiln_gltf_fail(gltf, item, "has the \"%s\" %.0f, which is past this build's 2 GiB",
                              key, number);
    }
    *out = json ? (size_t)number : *out;
    return true;
}

bool kiln_gltf_numbers(gltf_reader *gltf, gltf_item item, const char *key, double *out,
                       size_t count)
{
    const kiln_json *array = kiln_json_member(item.json, key);
    for (size_t i = 0; array && i < count; i++) {
        const kiln_json *json = kiln_json_at(array, i);
        if (kiln_json_length(array) != count || !kiln_json_is(json, KILN_JSON_NUMBER) ||
            !isfinite((float)kiln_json_number(json))) {
            return kiln_gltf_fail(gltf, item, "needs %zu finite numbers as its \"%s\"%s", count,
                                  key,
                                  kiln_json_length(array) > count
                                      ? ", but has more; is a comma meant as a decimal point?"
                                      : "");
        }
        out[i] = kiln_json_number(json);
    }
    return true;
}

bool kiln_gltf_clamped_floats(gltf_reader *gltf, gltf_item item, const char *key, float *out,
                              size_t count, double min, double max)
{
    double values[4];
    for (size_t i = 0; i < count; i++) {
        values[i] = out[i];
    }
    bool ok = kiln_gltf_numbers(gltf, item, key, values, count);
    for (size_t i = 0; i < count; i++) {
        out[i] = (float)kiln_clamp(values[i], min, max);
    }
    return ok;
}

bool kiln_gltf_count_generated(gltf_reader *gltf, uint64_t size)
{
    gltf->generated_size += size;
    return kiln_check_expansion(gltf->ctx, kiln_in_file(gltf->ctx->name), "the accessors",
                                gltf->generated_size, gltf->stored_size);
}

/* Keys cost most when they are written as text. */
bool kiln_gltf_count_keys(gltf_reader *gltf, uint64_t key_count, size_t width)
{
    enum { NUMBER_COST = 16 };
    return kiln_gltf_count_generated(gltf, key_count * (1 + width) * NUMBER_COST);
}

double kiln_gltf_number(gltf_item item, const char *key, double otherwise)
{
    const kiln_json *json = kiln_json_member(item.json, key);
    if (kiln_json_is(json, KILN_JSON_TRUE) || kiln_json_is(json, KILN_JSON_FALSE)) {
        return kiln_json_is(json, KILN_JSON_TRUE);
    }
    return kiln_json_is(json, KILN_JSON_NUMBER) && isfinite((float)kiln_json_number(json))
               ? kiln_json_number(json)
               : otherwise;
}

const char *kiln_gltf_text(gltf_item item, const char *key)
{
    return kiln_json_text(kiln_json_member(item.json, key));
}
