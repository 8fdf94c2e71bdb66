#include "formats/overkill/objects.h"

#include "base/suggest.h"

#include <stdio.h>

static bool read_motion(overkill_text *text, overkill_object *object)
{
    return kiln_overkill_numbers(text, "position", object->position, 3) &&
           kiln_overkill_numbers(text, "rotation", object->rotation, 3) &&
           (object->role != OVERKILL_ENTITY ||
            kiln_overkill_numbers(text, "scale", object->scale, 3)) &&
           kiln_overkill_numbers(text, "velocity", object->velocity, 3) &&
           kiln_overkill_numbers(text, "angleVelocity", object->spin, 3);
}

static bool read_camera(overkill_text *text, overkill_object *object)
{
    if (!read_motion(text, object) || !kiln_overkill_expect(text, "mode")) {
        return false;
    }
    kiln_span mode = kiln_take_word(&text->value);
    object->is_orbital = kiln_span_is_nocase(mode, "orbital");
    if (!object->is_orbital && !kiln_span_is_nocase(mode, "freelook")) {
        return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                         "the mode is \"%.*s\", but must be freelook or orbital", KILN_SHOW(mode));
    }
    return kiln_overkill_numbers(text, "fov", &object->projection[0], 1) &&
           kiln_overkill_numbers(text, "nearClip", &object->projection[1], 1) &&
           kiln_overkill_numbers(text, "farClip", &object->projection[2], 1);
}

static bool read_fields(overkill_text *text, overkill_object *object)
{
    switch (object->role) {
    case OVERKILL_CAMERA:
        return read_camera(text, object);
    case OVERKILL_ENTITY:
        if (!kiln_overkill_expect(text, "model")) {
            return false;
        }
        object->model = text->value;
        return read_motion(text, object);
    case OVERKILL_POINT_LIGHT:
        return kiln_overkill_numbers(text, "position", object->position, 3) &&
               kiln_overkill_numbers(text, "velocity", object->velocity, 3) &&
               kiln_overkill_numbers(text, "intensities", object->intensities, 3) &&
               kiln_overkill_numbers(text, "falloff", object->falloff, 3);
    default:
        return kiln_overkill_numbers(text, "rotation", object->rotation, 3) &&
               kiln_overkill_numbers(text, "angleVelocity", object->spin, 3) &&
               kiln_overkill_numbers(text, "intensities", object->intensities, 3);
    }
}

static bool read_object(overkill_text *text, overkill_role role, overkill_objects *out)
{
    overkill_object object = {role, text->value, .scale = {1, 1, 1}, .parent = KILN_NONE,
                              .node = KILN_NONE};
    uint32_t *index = kiln_table_at(&text->ctx->scratch, &out->by_tag, object.tag);
    if (!index) {
        return false;
    }
    if (*index != KILN_NONE) {
        return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                         "the tag \"%.*s\" is taken; cameras, entities and lights share one set",
                         KILN_SHOW(object.tag));
    }
    *index = (uint32_t)out->all.count;
    return read_fields(text, &object) && KILN_APPEND(&text->ctx->scratch, &out->all, object);
}

static bool find_object(overkill_text *text, const overkill_objects *objects, uint32_t *out)
{
    *out = kiln_table_get(&objects->by_tag, text->key);
    if (*out != KILN_NONE) {
        return true;
    }
    char typed[256];
    snprintf(typed, sizeof typed, "%.*s", KILN_SHOW(text->key));
    kiln_suggestion best = {.typed = typed};
    for (size_t i = 0; i < objects->all.count; i++) {
        char other[64];
        snprintf(other, sizeof other, "%.*s", KILN_SHOW(objects->all.items[i].tag));
        kiln_offer(&best, other);
    }
    return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                     "no camera, entity or light has the tag \"%s\"%s", typed, best.text);
}

static bool set_parent(overkill_text *text, overkill_objects *objects, uint32_t parent)
{
    uint32_t index = 0;
    if (!find_object(text, objects, &index)) {
        return false;
    }
    overkill_object *child = &objects->all.items[index];
    if (child->parent != KILN_NONE) {
        return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                         "\"%.*s\" gets a second parent; it is already a child of \"%.*s\"",
                         KILN_SHOW(child->tag), KILN_SHOW(objects->all.items[child->parent].tag));
    }
    child->parent = parent;
    child->link = text->line;
    objects->all.items[parent].has_children = true;
    return true;
}

/* `last` is the relation before, whose count a stray child shows to be too low. */
static bool read_relation(overkill_text *text, overkill_objects *objects, overkill_count *last)
{
    uint32_t parent = 0;
    if (!text->value.data && last->at) {
        return kiln_fail(text->ctx, KILN_ERROR_MALFORMED,
                         kiln_in_text(text->file, text->whole, last->at),
                         "\"%.*s\" has a count of %u, but more children follow, such as \"%.*s\"",
                         KILN_SHOW(last->key), last->value, KILN_SHOW(text->key));
    }
    bool ok = find_object(text, objects, &parent) && kiln_overkill_value_as_count(text, NULL, last);
    for (uint32_t i = 0; ok && i < last->value; i++) {
        ok = kiln_overkill_record(text, last, i, NULL) &&
             (!text->value.data || kiln_fail(text->ctx, KILN_ERROR_MALFORMED,
                                             kiln_in_text(text->file, text->whole, last->at),
                                             "\"%.*s\" has a count of %u, but its children end "
                                             "after %u",
                                             KILN_SHOW(last->key), last->value, i)) &&
             set_parent(text, objects, parent);
    }
    return ok;
}

bool kiln_overkill_read_objects(overkill_text *text, overkill_objects *out)
{
    static const char *const lists[] = {"cameras", "entities", "pointlights", "hasSun",
                                        "relations"};
    static const char *const records[] = {"camera", "entity", "pointlight", "dirlight"};
    overkill_count list = {0};
    overkill_count children = {0};
    bool ok = true;
    for (overkill_role role = OVERKILL_CAMERA; ok && role <= OVERKILL_SUN; role++) {
        ok = kiln_overkill_count(text, lists[role], records[role], &list);
        list.value = role == OVERKILL_SUN && list.value ? 1 : list.value;
        for (uint32_t i = 0; ok && i < list.value; i++) {
            ok = kiln_overkill_record(text, &list, i, lists[role + 1]) &&
                 read_object(text, role, out);
        }
        text->finished = list;
    }
    ok = ok && kiln_overkill_count(text, "relations", NULL, &list);
    for (uint32_t i = 0; ok && i < list.value; i++) {
        ok = kiln_overkill_record(text, &list, i, NULL) && read_relation(text, out, &children);
    }
    if (ok) {
        kiln_overkill_end(text);
    }
    return ok;
}
