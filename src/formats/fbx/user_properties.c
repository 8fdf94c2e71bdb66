/* User properties become the members of an `extras` object. */
#include "base/encoding.h"
#include "base/json.h"
#include "formats/fbx/reader.h"
#include "scene/store.h"

/* Exporters mark these as the user's, but write them by themselves. */
static const char BOOKKEEPING[] = "currentUVSet MaxHandle filmboxTypeID lockInfluenceWeights "
                                  "DefaultAttributeIndex LODBox";
static const char MATERIAL_BOOKKEEPING[] =
    "Ambient Diffuse Specular Emissive Opacity Shininess Reflectivity";

typedef struct user_property {
    kiln_span name;
    kiln_span type;
    kiln_span values;
} user_property;

static bool is_users(const fbx_reader *fbx, const fbx_object *object, const fbx_record *record,
                     user_property *out)
{
    const fbx_tree *tree = &fbx->tree;
    out->values = record->values;
    out->name = kiln_fbx_take_text(tree, &out->values);
    out->type = kiln_fbx_take_text(tree, &out->values);
    if (record->name.size == 1) {
        kiln_fbx_take_text(tree, &out->values);
    }
    kiln_span flags = kiln_fbx_take_text(tree, &out->values);
    if (!memchr(flags.data, 'U', flags.size) || kiln_is_among(out->name, BOOKKEEPING)) {
        return false;
    }
    bool is_generated =
        kiln_span_starts(out->name, "Maya|") || kiln_span_starts(out->name, "3dsMax|") ||
        kiln_span_starts(out->name, "mr displacement ") ||
        (kiln_fbx_is(object, "Material", NULL) && kiln_is_among(out->name, MATERIAL_BOOKKEEPING));
    return !is_generated && kiln_fbx_listed_property(tree, object->properties, out->name) == record;
}

/* Returns unescaped UTF-8, or NULL. */
static const char *text_of(fbx_reader *fbx, kiln_span text)
{
    const char *plain = kiln_fbx_name(fbx, text);
    if (!plain || kiln_is_utf8(kiln_span_of(plain))) {
        return plain;
    }
    return kiln_scene_text(fbx->scene, kiln_span_of(plain));
}

static void put_number(kiln_buffer *json, const char *key, const fbx_value *value)
{
    if (!isfinite(value->number)) {
        kiln_json_float(json, key, NAN);
        return;
    }
    kiln_json_key(json, key);
    if ((double)value->integer == value->number) {
        kiln_put_text(json, value->integer < 0 ? "-" : "");
        kiln_put_integer(json, value->integer < 0 ? 0 - (uint64_t)value->integer
                                                  : (uint64_t)value->integer);
    } else if ((float)value->number == value->number) {
        kiln_put_float(json, (float)value->number);
    } else {
        kiln_put_double(json, value->number);
    }
}

/* A scalar may be followed by its bounds, so the type tells how many numbers are the value. */
static size_t width_of(kiln_span type)
{
    if (kiln_is_among(type, "Vector Vector3 Vector3D Color ColorRGB") ||
        kiln_span_starts(type, "Lcl ")) {
        return 3;
    }
    if (kiln_is_among(type, "Vector4 Vector4D ColorAndAlpha ColorRGBA")) {
        return 4;
    }
    if (kiln_is_among(type, "Matrix matrix4x4")) {
        return 16;
    }
    return kiln_is_among(type, "Vector2 Vector2D") ? 2 : 1;
}

static bool put_property(fbx_reader *fbx, kiln_buffer *json, user_property property)
{
    fbx_value value;
    if (!kiln_fbx_take(&fbx->tree, &property.values, &value) || value.kind == FBX_ARRAY) {
        return true;
    }
    const char *key = text_of(fbx, property.name);
    if (!key) {
        return false;
    }
    if (value.kind == FBX_TEXT) {
        const char *text = text_of(fbx, value.text);
        /* 3ds Max gives every node this one, for the text of its user-defined properties. */
        if (text && (*text || !kiln_span_is(property.name, "UDP3DSMAX"))) {
            kiln_json_string(json, key, text);
        }
        return text != NULL;
    }
    size_t width = width_of(property.type);
    if (kiln_is_among(property.type, "Bool")) {
        kiln_json_bool(json, key, value.number != 0);
    } else if (width == 1) {
        put_number(json, key, &value);
    } else {
        kiln_json_array(json, key);
        do {
            put_number(json, NULL, &value);
        } while (--width && kiln_fbx_take(&fbx->tree, &property.values, &value));
        kiln_json_end_array(json);
    }
    return true;
}

/* Returns JSON in the scene's memory, "" if there is none, or NULL. */
static const char *read_json(fbx_reader *fbx, const fbx_object *object)
{
    kiln_buffer json = {.arena = fbx->scratch};
    const fbx_record *record = object->properties ? object->properties->first_child : NULL;
    for (user_property property; record; record = record->next) {
        if (!is_users(fbx, object, record, &property)) {
            continue;
        }
        if (!json.bytes.count) {
            kiln_json_object(&json, NULL);
        }
        if (!put_property(fbx, &json, property)) {
            return NULL;
        }
    }
    if (json.bytes.count <= 1) {
        return json.failed ? NULL : "";
    }
    kiln_json_end_object(&json);
    return json.failed ? NULL : kiln_scene_text(fbx->scene, kiln_buffer_span(&json));
}

bool kiln_fbx_read_extras(fbx_reader *fbx, fbx_object *object, kiln_metadata *metadata)
{
    object->extras = object->extras ? object->extras : read_json(fbx, object);
    if (!object->extras) {
        return false;
    }
    metadata->extras = *object->extras ? object->extras : NULL;
    return kiln_fbx_charge(fbx, "the user properties", strlen(object->extras));
}
