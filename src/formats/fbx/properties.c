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

/* Of a property that is listed twice, the last counts. */
static kiln_span find_in(const fbx_reader *fbx, const fbx_record *list, kiln_span name)
{
    kiln_span values = {0};
    for (const fbx_record *property = list ? list->first_child : NULL; property;
         property = property->next) {
        kiln_span rest = property->values;
        if (kiln_span_equal(kiln_fbx_take_text(&fbx->tree, &rest), name)) {
            kiln_fbx_split_property(fbx, property, &values);
        }
    }
    return values;
}

kiln_span kiln_fbx_property(const fbx_reader *fbx, const fbx_object *object, kiln_span name)
{
    if (!object) {
        return (kiln_span){0};
    }
    kiln_span values = find_in(fbx, object->properties, name);
    values = values.data ? values : find_in(fbx, object->defaults, name);

    /* Before version 6, properties are plain records. */
    for (const fbx_record *child = object->record->first_child; fbx->tree.version < 6000 && child;
         child = child->next) {
        values = !values.data && kiln_span_equal(child->name, name) ? child->values : values;
    }
    return values;
}

size_t kiln_fbx_numbers(const fbx_reader *fbx, kiln_span values, double *out, size_t count)
{
    size_t found = 0;
    fbx_value value;
    while (found < count && values.data && kiln_fbx_take(&fbx->tree, &values, &value) &&
           value.kind == FBX_NUMBER) {
        if (!(fabs(value.number) < 1e30)) {
            kiln_warn(fbx->ctx, KILN_WARNING_REPAIRED,
                      kiln_fbx_place(&fbx->tree, &(fbx_record){.name = values}),
                      "a property is infinite or not a number, and keeps its default");
            break;
        }
        out[found++] = value.number;
    }
    return found;
}

size_t kiln_fbx_vector(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double out[3])
{
    return kiln_fbx_numbers(fbx, kiln_fbx_property(fbx, object, kiln_span_of(name)), out, 3);
}

double kiln_fbx_scalar(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double otherwise)
{
    kiln_fbx_numbers(fbx, kiln_fbx_property(fbx, object, kiln_span_of(name)), &otherwise, 1);
    return otherwise;
}
