/* Value resolution: metadata, relationships, attributes and their time samples. */
#include "formats/usd/stage.h"

/* The opinion's spec for a property, whose name is a token; or its own for NULL. */
static usd_opinion property_opinion(const usd_stage *stage, usd_opinion opinion, const char *name)
{
    if (name && !opinion.spec->properties.count) {
        opinion.spec = NULL;
    } else if (name) {
        const usd_path *path =
            kiln_usd_find_path(&stage->pool, opinion.spec->path, USD_PROPERTY, name);
        opinion.spec = kiln_usd_find_spec(opinion.layer, path);
    }
    return opinion;
}

const usd_value *kiln_usd_metadata(usd_stage *stage, const usd_prim *prim, const char *property,
                                   usd_key key)
{
    const char *name = property ? kiln_usd_find_token(&stage->pool, property) : NULL;
    for (size_t i = 0; (name || !property) && i < prim->opinion_count; i++) {
        const usd_value *value =
            kiln_usd_field(property_opinion(stage, prim->opinions[i], name).spec, key);
        if (value) {
            return value;
        }
    }
    return NULL;
}

usd_path_list kiln_usd_properties(usd_stage *stage, const usd_prim *prim, const char *prefix)
{
    usd_path_list found = {0};
    kiln_table seen = {0};
    for (size_t i = 0; i < prim->opinion_count; i++) {
        const usd_path_list *paths = &prim->opinions[i].spec->properties;
        for (size_t k = 0; k < paths->count && kiln_usd_charge(stage, 1); k++) {
            kiln_span name = kiln_span_of(paths->items[k]->name);
            if (!kiln_span_starts(name, prefix) || kiln_table_get(&seen, name) != KILN_NONE) {
                continue;
            }
            uint32_t *slot = kiln_table_at(&stage->temporary, &seen, name);
            if (!slot || !KILN_APPEND(&stage->temporary, &found, paths->items[k])) {
                stage->failed = true;
                return found;
            }
            *slot = 0;
        }
    }
    return found;
}

usd_path_list kiln_usd_targets(usd_stage *stage, const usd_prim *prim, const char *name,
                               usd_key key)
{
    const char *token = kiln_usd_find_token(&stage->pool, name);
    usd_entries entries = {0};
    usd_path_list paths = {0};
    for (size_t i = prim->opinion_count; token && i--;) {
        usd_opinion opinion = property_opinion(stage, prim->opinions[i], token);
        kiln_usd_apply_list(stage, &opinion, key, &entries);
    }
    for (size_t i = 0; i < entries.count && !stage->failed; i++) {
        const usd_entry *entry = &entries.items[i];
        const usd_path *path = kiln_usd_map_path(stage, entry->from.arc, entry->item.path);
        if (!path && entry->item.path) {
            kiln_warn(stage->ctx, KILN_WARNING_BROKEN_REFERENCE,
                      kiln_usd_opinion_place(&entry->from),
                      "%s points to <%.200s>, outside the prim that is referenced, and is ignored",
                      name, kiln_usd_path_text(&stage->pool, entry->item.path));
        }
        stage->failed |= !KILN_APPEND(&stage->temporary, &paths, path);
    }
    return paths;
}

usd_attribute kiln_usd_attribute(usd_stage *stage, const usd_prim *prim, const char *name)
{
    const char *token = kiln_usd_find_token(&stage->pool, name);
    for (size_t i = 0; token && i < prim->opinion_count; i++) {
        usd_opinion opinion = property_opinion(stage, prim->opinions[i], token);
        const usd_value *value = kiln_usd_field(opinion.spec, USD_TIME_SAMPLES);
        if (value && value->kind == USD_SAMPLES && value->count) {
            return (usd_attribute){value, opinion};
        }
        if (kiln_usd_field(opinion.spec, USD_SPLINE)) {
            kiln_warn(stage->ctx, KILN_WARNING_DROPPED, kiln_usd_opinion_place(&opinion),
                      "the spline of %s is left out; export time samples instead", name);
        }
        if ((value = kiln_usd_field(opinion.spec, USD_DEFAULT))) {
            return (usd_attribute){value->kind == USD_BLOCKED ? NULL : value, opinion};
        }
    }
    return (usd_attribute){0};
}

size_t kiln_usd_sample_count(const usd_attribute *attribute)
{
    return attribute->value && attribute->value->kind == USD_SAMPLES ? attribute->value->count : 0;
}

double kiln_usd_sample_time(const usd_attribute *attribute, size_t index)
{
    usd_time_map map = attribute->from.time;
    return map.offset + map.scale * attribute->value->samples[index].time;
}

/* Gives the values before and after the time, and returns how far it is between them. */
static double bracket(const usd_attribute *attribute, double time, const usd_value *values[2])
{
    size_t count = kiln_usd_sample_count(attribute);
    values[0] = values[1] = attribute->value;
    if (!count) {
        return 0;
    }
    const usd_sample *samples = attribute->value->samples;
    time = (time - attribute->from.time.offset) / attribute->from.time.scale;

    /* Times pass through seconds, whose rounding must not select the sample before. */
    double rounded = time + 1e-7;
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(samples[middle].time <= rounded ? &low : &high) = middle;
    }
    size_t next = low + 1 < count ? low + 1 : low;
    values[0] = &samples[low].value;
    values[1] = &samples[next].value;
    double length = samples[next].time - samples[low].time;
    return next == low ? 0 : kiln_clamp((time - samples[low].time) / length, 0, 1);
}

const usd_value *kiln_usd_held(const usd_attribute *attribute, double time)
{
    const usd_value *values[2];
    bracket(attribute, time, values);
    return values[0] && values[0]->kind != USD_BLOCKED ? values[0] : NULL;
}

static bool has_element(const usd_value *value, size_t element, size_t width)
{
    return value && kiln_usd_is_numeric(value) && value->width == width && element < value->count;
}

/* Gives an element before and after the time. Integers, and arrays whose length changes, are held.
 */
static bool read_pair(const usd_attribute *attribute, double time, size_t element, size_t width,
                      double ends[2][16], double *fraction)
{
    const usd_value *values[2];
    *fraction = bracket(attribute, time, values);
    if (!has_element(values[0], element, width)) {
        return false;
    }
    bool is_held = !has_element(values[1], element, width) || values[0]->kind == USD_INTS ||
                   values[1]->count != values[0]->count;
    for (size_t i = 0; i < width; i++) {
        ends[0][i] = kiln_usd_number(values[0], element * width + i);
        ends[1][i] = kiln_usd_number(values[!is_held], element * width + i);
    }
    return true;
}

bool kiln_usd_numbers(const usd_attribute *attribute, double time, size_t element, size_t width,
                      double *out)
{
    double ends[2][16];
    double fraction = 0;
    if (!read_pair(attribute, time, element, width, ends, &fraction)) {
        return false;
    }
    for (size_t i = 0; i < width; i++) {
        out[i] = fraction == 0 ? ends[0][i] : ends[0][i] + fraction * (ends[1][i] - ends[0][i]);
    }
    return true;
}

bool kiln_usd_quat(const usd_attribute *attribute, double time, size_t element, kiln_quat *out)
{
    double ends[2][16];
    double fraction = 0;
    if (!read_pair(attribute, time, element, 4, ends, &fraction)) {
        return false;
    }
    *out = kiln_quat_slerp(kiln_quat_normalized(kiln_quat_of(ends[0])),
                           kiln_quat_normalized(kiln_quat_of(ends[1])), fraction);
    return true;
}
