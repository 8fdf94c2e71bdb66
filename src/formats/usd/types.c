/* The value types and the fields of USD, under their names in text and in crate files. */
#include "formats/usd/layer.h"

const usd_key_info kiln_usd_keys[USD_KEY_COUNT] = {
    [USD_TYPE_NAME] = {"", "typeName", "token"},
    [USD_DEFAULT] = {"", "default", ""},
    [USD_TIME_SAMPLES] = {"", "timeSamples", ""},
    [USD_SPLINE] = {"", "spline", ""},
    [USD_CONNECTIONS] = {"", "connectionPaths", "paths"},
    [USD_TARGETS] = {"", "targetPaths", "paths"},
    [USD_INTERPOLATION] = {"interpolation", "interpolation", "token"},
    [USD_ELEMENT_SIZE] = {"elementSize", "elementSize", "int"},
    [USD_WEIGHT] = {"weight", "weight", "float"},
    [USD_BINDING_STRENGTH] = {"bindMaterialAs", "bindMaterialAs", "token"},
    [USD_ACTIVE] = {"active", "active", "bool"},
    [USD_INSTANCEABLE] = {"instanceable", "instanceable", "bool"},
    [USD_API_SCHEMAS] = {"apiSchemas", "apiSchemas", "names"},
    [USD_DISPLAY_NAME] = {"displayName", "displayName", "string"},
    [USD_REFERENCES] = {"references", "references", "arcs"},
    [USD_PAYLOADS] = {"payload", "payload", "arcs"},
    [USD_INHERITS] = {"inherits", "inheritPaths", "paths"},
    [USD_SPECIALIZES] = {"specializes", "specializes", "paths"},
    [USD_VARIANT_SETS] = {"variantSets", "variantSetNames", "names"},
    [USD_VARIANT_SELECTIONS] = {"variants", "variantSelection", "selections"},
    [USD_INACTIVE_IDS] = {"inactiveIds", "inactiveIds", "int64"},
    [USD_CLIPS] = {"clips", "clips", ""},
    [USD_RELOCATES] = {"relocates", "layerRelocates", ""},
    [USD_SUBLAYERS] = {"subLayers", "subLayers", "arcs"},
    [USD_DEFAULT_PRIM] = {"defaultPrim", "defaultPrim", "token"},
    [USD_DOCUMENTATION] = {"doc", "documentation", "string"},
    [USD_UP_AXIS] = {"upAxis", "upAxis", "token"},
    [USD_METERS_PER_UNIT] = {"metersPerUnit", "metersPerUnit", "double"},
    [USD_START_TIME] = {"startTimeCode", "startTimeCode", "double"},
    [USD_END_TIME] = {"endTimeCode", "endTimeCode", "double"},
    [USD_TIME_CODES_PER_SECOND] = {"timeCodesPerSecond", "timeCodesPerSecond", "double"},
    [USD_FRAMES_PER_SECOND] = {"framesPerSecond", "framesPerSecond", "double"},
};

/* The commonest come first, because the table is searched in order. */
static const usd_type TYPES[] = {
    {"token", CRATE_TOKEN, USD_TEXT, 1, 0, false},
    {"float3 point3f normal3f vector3f color3f texCoord3f", 24, USD_FLOAT, 3, 0, false},
    {"float", CRATE_FLOAT, USD_FLOAT, 1, 0, false},
    {"int", CRATE_INT, USD_INT32, 1, 0, false},
    {"double3 point3d normal3d vector3d color3d texCoord3d", 23, USD_DOUBLE, 3, 0, false},
    {"float2 texCoord2f", 20, USD_FLOAT, 2, 0, false},
    {"bool", CRATE_BOOL, USD_UINT8, 1, 0, false},
    {"double", 9, USD_DOUBLE, 1, 0, false},
    {"string", CRATE_STRING, USD_TEXT, 1, 0, false},
    {"asset", CRATE_ASSET, USD_TEXT, 1, 0, false},
    {"matrix4d frame4d", 15, USD_DOUBLE, 16, 4, false},
    {"float4 color4f", 28, USD_FLOAT, 4, 0, false},
    {"quatf", 17, USD_FLOAT, 4, 0, true},
    {"quatd", 16, USD_DOUBLE, 4, 0, true},
    {"quath", 18, USD_HALF, 4, 0, true},
    {"uchar", 2, USD_UINT8, 1, 0, false},
    {"uint", 4, USD_UINT32, 1, 0, false},
    {"int64", 5, USD_INT64, 1, 0, false},
    {"uint64", 6, USD_UINT64, 1, 0, false},
    {"half", 7, USD_HALF, 1, 0, false},
    {"double2 texCoord2d", 19, USD_DOUBLE, 2, 0, false},
    {"half2 texCoord2h", 21, USD_HALF, 2, 0, false},
    {"half3 point3h normal3h vector3h color3h texCoord3h", 25, USD_HALF, 3, 0, false},
    {"double4 color4d", 27, USD_DOUBLE, 4, 0, false},
    {"half4 color4h", 29, USD_HALF, 4, 0, false},
    {"int2", 22, USD_INT32, 2, 0, false},
    {"int3", 26, USD_INT32, 3, 0, false},
    {"int4", 30, USD_INT32, 4, 0, false},
};

const usd_type *kiln_usd_type_named(kiln_span name)
{
    name = kiln_take_until(&name, '[');
    for (size_t i = 0; i < KILN_COUNT_OF(TYPES); i++) {
        if (kiln_is_among(name, TYPES[i].names)) {
            return &TYPES[i];
        }
    }
    return NULL;
}

const usd_type *kiln_usd_type_numbered(unsigned crate_type)
{
    for (size_t i = 0; i < KILN_COUNT_OF(TYPES); i++) {
        if (TYPES[i].crate_type == crate_type) {
            return &TYPES[i];
        }
    }
    return NULL;
}

usd_value_kind kiln_usd_kind_of(const usd_type *type)
{
    static const usd_value_kind kinds[] = {
        [USD_UINT8] = USD_INTS,    [USD_INT32] = USD_INTS,     [USD_UINT32] = USD_DOUBLES,
        [USD_INT64] = USD_DOUBLES, [USD_UINT64] = USD_DOUBLES, [USD_HALF] = USD_FLOATS,
        [USD_FLOAT] = USD_FLOATS,  [USD_DOUBLE] = USD_DOUBLES, [USD_TEXT] = USD_TOKENS};
    return kinds[type->scalar];
}
