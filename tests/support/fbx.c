#include "support/fbx.h"

#include <stdlib.h>
#include <string.h>

static const char *with_quotes(char *text)
{
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return text;
}

/* Rewrites each item of a list, and puts the results in a row. */
static const char *each_of(const char *list, const char *separators,
                           const char *(*rewrite)(char *item))
{
    const char *result = "";
    char *rest = NULL;
    for (char *item = strtok_r(text_of("%s", list), separators, &rest); item;
         item = strtok_r(NULL, separators, &rest)) {
        result = text_of("%s%s", result, rewrite(item));
    }
    return result;
}

static const char *property_record(char *item)
{
    const char *name = strsep(&item, "=");
    return text_of("P: '%s', '', '', '', %s\n", name, item);
}

static const char *link_record(char *item)
{
    const char *part = strsep(&item, ">");
    const char *owner = strsep(&item, ":");
    return item ? text_of("C: 'OP', %s, %s, '%s'\n", part, owner, item)
                : text_of("C: 'OO', %s, %s\n", part, owner);
}

const char *fbx_document_of(const char *links, const char *const *objects)
{
    const char *all = "";
    for (; *objects; objects++) {
        all = text_of("%s%s", all, *objects);
    }
    return with_quotes(text_of("; FBX 7.4.0 project file\n"
                               "FBXHeaderExtension: {\nFBXVersion: 7400\nCreator: 'tests'\n}\n"
                               "GlobalSettings: {\nProperties70: {\n"
                               "P: 'UnitScaleFactor', '', '', '', 100\n}\n}\n"
                               "Objects: {\n%s}\nConnections: {\n%s}",
                               all, each_of(links, ";", link_record)));
}

const char *fbx_with_settings(const char *document, const char *properties)
{
    return with_quotes(replaced(
        document,
        "}\n}\nObjects:", text_of("%s}\n}\nObjects:", each_of(properties, ";", property_record))));
}

const char *fbx_with_section(const char *document, const char *section)
{
    return with_quotes(text_of("%s\n%s\n", document, section));
}

const char *fbx_from_blender(const char *document)
{
    return replaced(document, "\"tests\"", "\"Blender (stable FBX IO) - 3.4.1 - 4.37.5\"");
}

const char *fbx_old_document(const char *objects, const char *connections, const char *takes)
{
    return with_quotes(text_of("; FBX 6.1.0 project file\n"
                               "FBXHeaderExtension: {\nFBXVersion: 6100\n}\n"
                               "Objects: {\n%s\nGlobalSettings: {\nProperties60: {\n"
                               "Property: 'UnitScaleFactor', 'double', '', 100\n}\n}\n}\n"
                               "Connections: {\n%s\n}\nTakes: {\n%s\n}\n",
                               objects, connections, takes));
}

const char *fbx_object(const char *class_name, int id, const char *name, const char *type,
                       const char *properties, const char *body)
{
    return text_of("%s: %d, '%s::%s', '%s' {\nProperties70: {\n%s}\n%s\n}\n", class_name, id,
                   class_name, name, type, each_of(properties, ";", property_record), body);
}

const char *fbx_model(int id, const char *name, const char *properties)
{
    return fbx_object("Model", id, name, "Null", properties, "");
}

const char *fbx_array(const char *name, const char *values)
{
    size_t count = *values != '\0';
    for (const char *at = values; *at; at++) {
        count += *at == ',';
    }
    return text_of("%s: *%zu {\na: %s\n}\n", name, count, values);
}

const char *fbx_geometry(const char *positions, const char *polygons, const char *layers)
{
    return fbx_object("Geometry", 2, "mesh", "Mesh", "",
                      text_of("%s%s%s", fbx_array("Vertices", positions),
                              fbx_array("PolygonVertexIndex", polygons), layers));
}

const char *fbx_triangle(const char *layers)
{
    return fbx_geometry("0,0,0,1,0,0,0,1,0", "0,1,-3", layers);
}

const char *fbx_layer(const char *kind, const char *mapping, const char *values,
                      const char *indices)
{
    bool is_singular = strcmp(kind, "UV") == 0 || strcmp(kind, "Smoothing") == 0;
    const char *name = text_of("%s%s", kind, is_singular ? "" : "s");
    const char *index_name = text_of("%sIndex", strcmp(kind, "Color") == 0 ? kind : name);
    return text_of("LayerElement%s: 0 {\nMappingInformationType: '%s'\n"
                   "ReferenceInformationType: '%s'\n%s%s}\n",
                   kind, mapping, indices ? "IndexToDirect" : "Direct", fbx_array(name, values),
                   indices ? fbx_array(index_name, indices) : "");
}

const char *fbx_take(double start, double stop)
{
    const char *span = text_of("LocalStart=%.0f;LocalStop=%.0f", start * FBX_TICKS_PER_SECOND,
                               stop * FBX_TICKS_PER_SECOND);
    return text_of("%s%s", fbx_object("AnimationStack", 90, "take", "", span, ""),
                   fbx_object("AnimationLayer", 91, "base", "", "", ""));
}

static const char *comma_and_ticks(char *seconds)
{
    return text_of(",%.0f", strtod(seconds, NULL) * FBX_TICKS_PER_SECOND);
}

/* ASCII files give the bits of these floats as integers, and pack both weights in the third. */
static const char *key_data(fbx_keys keys)
{
    int32_t bits[3];
    memcpy(bits, keys.data, sizeof bits);
    if (keys.flags == FBX_KEY_WEIGHTED) {
        bits[2] = (int32_t)(keys.weights[0] * 10000) | (int32_t)(keys.weights[1] * 10000) << 16;
    }
    return text_of("%d,%d,%d,0", bits[0], bits[1], bits[2]);
}

const char *fbx_curve(int id, fbx_keys keys)
{
    const char *times = each_of(keys.seconds, ",", comma_and_ticks) + 1;
    size_t count = 1;
    for (const char *at = times; *at; at++) {
        count += *at == ',';
    }
    const char *body = text_of(
        "%s%s%s%s%s%s", fbx_array("KeyTime", times), fbx_array("KeyValueFloat", keys.values),
        fbx_array("KeyAttrFlags", text_of("%d", keys.flags ? keys.flags : FBX_KEY_LINEAR)),
        fbx_array("KeyAttrDataFloat", key_data(keys)),
        fbx_array("KeyAttrRefCount", text_of("%zu", count)), keys.more ? keys.more : "");
    return text_of("%s%s", fbx_object("AnimationCurveNode", id, "", "", "", ""),
                   fbx_object("AnimationCurve", id + 1, "", "", "", body));
}
