/* Looking up attributes for the importer. */
#include "formats/usd/importer.h"

kiln_place kiln_usd_prim_place(const usd_prim *prim)
{
    size_t i = 0;
    while (i + 1 < prim->opinion_count && !kiln_usd_field(prim->opinions[i].spec, USD_TYPE_NAME)) {
        i++;
    }
    return kiln_usd_opinion_place(&prim->opinions[i]);
}

usd_attribute kiln_usd_inherited(usd_importer *importer, const usd_prim *prim, const char *name,
                                 const usd_prim **owner)
{
    usd_stage *stage = &importer->stage;
    bool exists = kiln_usd_find_token(&stage->pool, name) != NULL;
    for (*owner = prim; exists && *owner && kiln_usd_charge(stage, 1); *owner = (*owner)->parent) {
        usd_attribute attribute = kiln_usd_attribute(stage, *owner, name);
        if (attribute.value) {
            return attribute;
        }
    }
    *owner = prim;
    return (usd_attribute){0};
}

usd_prim *kiln_usd_inherited_target(usd_importer *importer, const usd_prim *prim, const char *name)
{
    usd_stage *stage = &importer->stage;
    bool exists = kiln_usd_find_token(&stage->pool, name) != NULL;
    for (; exists && prim && kiln_usd_charge(stage, 1); prim = prim->parent) {
        usd_path_list targets = kiln_usd_targets(stage, prim, name, USD_TARGETS);
        if (targets.count) {
            return kiln_usd_prim_at(stage, targets.items[0]);
        }
    }
    return NULL;
}

static bool are_equal(const usd_value *a, const usd_value *b)
{
    if (a->kind != b->kind || a->count != b->count || a->width != b->width) {
        return false;
    }
    size_t size = a->count * a->width * kiln_usd_scalar_size(a->kind);
    return !size || a->data == b->data || memcmp(a->data, b->data, size) == 0;
}

bool kiln_usd_varies(const usd_attribute *attribute)
{
    for (size_t i = 1; i < kiln_usd_sample_count(attribute); i++) {
        if (!are_equal(&attribute->value->samples[0].value, &attribute->value->samples[i].value)) {
            return true;
        }
    }
    return false;
}

const usd_value *kiln_usd_static(usd_importer *importer, const usd_prim *prim, const char *name)
{
    usd_attribute attribute = kiln_usd_attribute(&importer->stage, prim, name);
    kiln_usd_charge(&importer->stage, kiln_usd_sample_count(&attribute) / 16);
    if (kiln_usd_varies(&attribute)) {
        kiln_warn_about(
            importer->ctx, KILN_WARNING_DROPPED, kiln_usd_opinion_place(&attribute.from), name, 1,
            "the animation of %.100s in \"%.200s\" is left out", name, prim->path->name);
    }
    return kiln_usd_held(&attribute, importer->start);
}

double kiln_usd_static_number(usd_importer *importer, const usd_prim *prim, const char *name,
                              double fallback)
{
    double number = kiln_usd_number_of(kiln_usd_static(importer, prim, name), fallback);
    return isfinite(number) ? number : fallback;
}

const char *kiln_usd_static_text(usd_importer *importer, const usd_prim *prim, const char *name,
                                 const char *fallback)
{
    return kiln_usd_text_of(kiln_usd_static(importer, prim, name), fallback);
}

const float *kiln_usd_floats(usd_importer *importer, const usd_value *value)
{
    size_t count = value->count * value->width;
    if (value->kind == USD_FLOATS && count) {
        return value->floats;
    }
    float *floats = kiln_alloc(&importer->stage.temporary, count, sizeof *floats);
    for (size_t i = 0; floats && i < count; i++) {
        floats[i] = (float)kiln_usd_number(value, i);
    }
    return floats;
}
