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

/* Returns whether there were any. */
static bool apply_tracks(const fbx_reader *fbx, const fbx_object *object, kiln_span name,
                         double values[3])
{
    bool found = false;
    for (fbx_track *track = object ? object->tracks : NULL; track; track = track->next_of_object) {
        if (kiln_span_equal(track->property, name)) {
            kiln_fbx_apply_track(track, fbx->time, fbx->is_before, 0, values);
            track->is_used = found = true;
        }
    }
    for (size_t i = 0; found && i < 3; i++) {
        values[i] = kiln_clamp(values[i], -1e30, 1e30);
    }
    return found;
}

size_t kiln_fbx_vector(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double out[3])
{
    size_t count =
        kiln_fbx_numbers(fbx, kiln_fbx_property(fbx, object, kiln_span_of(name)), out, 3);
    return apply_tracks(fbx, object, kiln_span_of(name), out) ? 3 : count;
}

double kiln_fbx_scalar(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double fallback)
{
    double values[3] = {fallback};
    kiln_fbx_numbers(fbx, kiln_fbx_property(fbx, object, kiln_span_of(name)), values, 1);
    apply_tracks(fbx, object, kiln_span_of(name), values);
    return values[0];
}

typedef struct fbx_parameters {
    kiln_table by_name; /* in lower case */
    KILN_LIST(const fbx_record *) records;
} fbx_parameters;

kiln_span kiln_fbx_parameter_name(kiln_span property)
{
    size_t start = property.size;
    while (start && property.data[start - 1] != '|') {
        start--;
    }
    return kiln_span_from(property, start ? start : property.size);
}

bool kiln_fbx_index_parameters(fbx_reader *fbx, fbx_object *object)
{
    if (object->parameters) {
        return true;
    }
    fbx_parameters *index = kiln_alloc_zeroed(fbx->scratch, 1, sizeof *index);
    const fbx_record *property = object->properties ? object->properties->first_child : NULL;
    for (; index && property; property = property->next) {
        kiln_span name = kiln_fbx_parameter_name(kiln_fbx_label(&fbx->tree, property));
        if (!name.size) {
            continue;
        }
        const char *key = kiln_span_copy_lower(fbx->scratch, name);
        uint32_t *slot =
            key ? kiln_table_at(fbx->scratch, &index->by_name, kiln_span_of(key)) : NULL;
        if (!slot || !KILN_APPEND(fbx->scratch, &index->records, property)) {
            return false;
        }
        *slot = *slot == KILN_NONE ? (uint32_t)index->records.count - 1 : *slot;
    }
    object->parameters = index;
    return index != NULL;
}

static const fbx_record *find_parameter(const fbx_object *object, const char *names)
{
    const fbx_parameters *index = object->parameters;
    for (kiln_span rest = kiln_span_of(names); index->records.count && rest.size;) {
        char lower[128];
        kiln_span name = kiln_take_word(&rest);
        size_t size = name.size < sizeof lower ? name.size : sizeof lower;
        for (size_t i = 0; i < size; i++) {
            lower[i] = kiln_lower(name.data[i]);
        }
        uint32_t found = kiln_table_get(&index->by_name, (kiln_span){lower, size});
        if (found != KILN_NONE) {
            return index->records.items[found];
        }
    }
    return NULL;
}

bool kiln_fbx_parameter_vector(const fbx_reader *fbx, const fbx_object *object, const char *names,
                               double out[3])
{
    const fbx_record *property = find_parameter(object, names);
    if (!property) {
        return false;
    }
    kiln_span values;
    kiln_span name = kiln_fbx_split_property(fbx, property, &values);
    size_t count = kiln_fbx_numbers(fbx, values, out, 3);
    apply_tracks(fbx, object, name, out);
    if (count == 1) {
        out[1] = out[2] = out[0];
    }
    return count > 0;
}

double kiln_fbx_parameter(const fbx_reader *fbx, const fbx_object *object, const char *names,
                          double fallback)
{
    double values[3] = {0};
    if (!kiln_fbx_parameter_vector(fbx, object, names, values)) {
        return fallback;
    }
    return (values[0] + values[1] + values[2]) / 3;
}

kiln_span kiln_fbx_parameter_text(const fbx_reader *fbx, const fbx_object *object,
                                  const char *names)
{
    const fbx_record *property = find_parameter(object, names);
    kiln_span values = kiln_span_of("");
    if (property) {
        kiln_fbx_split_property(fbx, property, &values);
    }
    return kiln_fbx_take_text(&fbx->tree, &values);
}
