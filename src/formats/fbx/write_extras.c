/* The members of an `extras` object become user properties. */
#include "base/json_tree.h"
#include "formats/fbx/writer.h"

#include <limits.h>

static bool is_vector(const kiln_json *json)
{
    size_t count = 0;
    for (size_t i = 0; kiln_json_length(json) == 3 && i < 3; i++) {
        count += kiln_json_at(json, i)->type == KILN_JSON_NUMBER;
    }
    return count == 3;
}

/* A property cannot nest, so any other value is written as its JSON text. */
static void put_member(fbx_writer *w, kiln_arena *arena, const char *name, const kiln_json *json)
{
    double number = kiln_json_number(json);
    if (json->type == KILN_JSON_TRUE || json->type == KILN_JSON_FALSE) {
        kiln_fbx_put(w, "P", "ssssi", name, "bool", "", "U", json->type == KILN_JSON_TRUE);
    } else if (json->type == KILN_JSON_NUMBER && fabs(number) <= INT_MAX &&
               number == floor(number)) {
        kiln_fbx_put(w, "P", "ssssi", name, "int", "Integer", "U", (int)number);
    } else if (json->type == KILN_JSON_NUMBER) {
        kiln_fbx_put(w, "P", "ssssd", name, "double", "Number", "U", number);
    } else if (json->type == KILN_JSON_STRING) {
        kiln_fbx_put(w, "P", "sssss", name, "KString", "", "U", json->text);
    } else if (is_vector(json)) {
        kiln_fbx_put(w, "P", "ssssddd", name, "Vector3D", "Vector", "U",
                     kiln_json_number(&json->items[0]), kiln_json_number(&json->items[1]),
                     kiln_json_number(&json->items[2]));
    } else {
        kiln_buffer text = {.arena = arena};
        kiln_json_put(&text, NULL, json);
        kiln_put_char(&text, '\0');
        w->out.failed |= text.failed;
        kiln_fbx_put(w, "P", "sssss", name, "KString", "", "U",
                     text.failed ? "" : text.bytes.items);
    }
}

/* A user property with one of these names would replace FBX's own. */
static bool is_reserved(const char *name)
{
    static const char *const prefixes[] = {
        "Lcl ",         "Geometric",   "Rotation",   "Scaling",   "PreRotation",
        "PostRotation", "InheritType", "Visibility", "Show",      "DefaultAttributeIndex",
        "Diffuse",      "Emissive",    "Specular",   "Shininess", "Transparen",
        "Opacity",      "Reflection",  "Bump",       "Color",     "Intensity",
        "LightType",    "FocalLength", "Film",       "Aspect",    "NearPlane",
        "FarPlane",     "Local",       "Reference",
    };
    for (size_t i = 0; i < KILN_COUNT_OF(prefixes); i++) {
        if (kiln_span_starts(kiln_span_of(name), prefixes[i])) {
            return true;
        }
    }
    return false;
}

void kiln_fbx_put_extras(fbx_writer *w, const kiln_metadata *metadata)
{
    if (!metadata->extras) {
        return;
    }
    kiln_arena arena = {.budget = w->scratch->budget};
    kiln_json_error error;
    const kiln_json *json =
        kiln_json_parse(&arena, kiln_span_of(metadata->extras), w->ctx->limits.depth, &error);
    w->repeated += 4 * strlen(metadata->extras);
    w->out.failed |= !json && !error.text;
    kiln_fbx_warn_of_loss(w, "extras that are not valid JSON", !json && error.text);
    if (json && json->type != KILN_JSON_OBJECT) {
        put_member(w, &arena, "extras", json);
    }
    for (size_t i = 0; i < kiln_json_member_count(json); i++) {
        const char *name = json->items[i].key;
        name = is_reserved(name) ? kiln_format_text(&arena, "user_%s", name) : name;
        w->out.failed |= !name;
        if (name) {
            put_member(w, &arena, name, &json->items[i]);
        }
    }
    kiln_arena_free(&arena);
}
