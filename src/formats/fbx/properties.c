/* Finding an object's properties, and reading their numbers. */
#include "formats/fbx/reader.h"

kiln_span kiln_fbx_split_property(const fbx_reader *fbx, const fbx_record *property,
                                  kiln_span *values)
{
    *values = property->values;
    kiln_span name = kiln_fbx_take_text(&fbx->tree, values);
    /* A "P" has one label more than the older "Property". */
    for (size_t labels = property->name.size == 1 ? 3 : 2; labels; labels--) {
        kiln_fbx_take(&fbx->tree, values, &(fbx_value){0});
    }
    return name;
}

kiln_span kiln_fbx_property(const fbx_reader *fbx, const fbx_object *object, kiln_span name)
{
    kiln_span values = {0};
    if (!object) {
        return values;
    }
    const fbx_record *property = kiln_fbx_listed_property(&fbx->tree, object->properties, name);
    property = property ? property : kiln_fbx_listed_property(&fbx->tree, object->defaults, name);
    if (property) {
        kiln_fbx_split_property(fbx, property, &values);
        return values;
    }
    /* Before version 6, properties are plain records. */
    property = fbx->tree.version < 6000 ? kiln_fbx_child_named(object->record, name) : NULL;
    return property ? property->values : values;
}

size_t kiln_fbx_numbers(const fbx_reader *fbx, kiln_span values, double *out, size_t count)
{
    size_t found = 0;
    fbx_value value;
    for (size_t i = 0; i < count && values.data && kiln_fbx_take(&fbx->tree, &values, &value) &&
                       value.kind == FBX_NUMBER;
         i++) {
        if (fabs(value.number) < 1e30) {
            out[i] = value.number;
            found++;
        } else {
            kiln_warn(fbx->ctx, KILN_WARNING_REPAIRED,
                      kiln_fbx_place(&fbx->tree, &(fbx_record){.name = values}),
                      "a property is infinite or not a number, and keeps its default");
        }
    }
    return found;
}

size_t kiln_fbx_vector(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double out[3])
{
    return kiln_fbx_numbers(fbx, kiln_fbx_property(fbx, object, kiln_span_of(name)), out, 3);
}

double kiln_fbx_scalar(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double fallback)
{
    kiln_fbx_numbers(fbx, kiln_fbx_property(fbx, object, kiln_span_of(name)), &fallback, 1);
    return fallback;
}
