/* A <source>: an array, seen through its accessor. */
#include "base/scan.h"
#include "formats/collada/reader.h"
#include "io/authored.h"

xml_element *kiln_dae_input(const xml_element *parent, const char *semantic)
{
    xml_element *input = kiln_xml_child(parent, "input");
    while (input && strcmp(kiln_xml_attribute(input, "semantic"), semantic) != 0) {
        input = kiln_xml_next(input);
    }
    return input;
}

static bool holds_names(const xml_element *array)
{
    return kiln_is_among(kiln_span_of(array->name),
                         "Name_array IDREF_array SIDREF_array token_array");
}

/* Returns the array's cached values: floats, or spans if it holds names. */
static const kiln_number_list *read_array(dae_reader *dae, xml_element *array)
{
    if (array->cache) {
        return array->cache;
    }
    kiln_number_list *list = kiln_dae_alloc_cache(dae, array, sizeof *list);
    if (!list) {
        return NULL;
    }
    if (!holds_names(array)) {
        return kiln_dae_list(dae, array, KILN_FLOATS, list) ? list : NULL;
    }
    kiln_span rest = array->text;
    list->count = kiln_count_words(rest);
    kiln_span *names = list->values = kiln_alloc(dae->scratch, list->count, sizeof *names);
    for (size_t i = 0; names && i < list->count; i++) {
        names[i] = kiln_take_word(&rest);
    }
    return names ? list : NULL;
}

static xml_element *find_array(dae_reader *dae, const xml_element *source,
                               const xml_element *accessor)
{
    xml_element *array =
        kiln_dae_find(dae, kiln_span_of(kiln_xml_attribute(accessor, "source")), NULL, source);
    if (array && kiln_span_find(kiln_span_of(array->name), "_array")) {
        return array;
    }
    for (array = source->first_child;
         array && !kiln_span_find(kiln_span_of(array->name), "_array");) {
        array = array->next;
    }
    return array;
}

/* An accessor skips the values whose <param> has no name, unless none has one. */
static bool pick_named(dae_reader *dae, const xml_element *accessor, dae_source *source)
{
    uint32_t columns[4];
    uint32_t named = 0;
    uint32_t column = 0;
    for (const xml_element *param = kiln_xml_child(accessor, "param");
         param && named < KILN_COUNT_OF(columns) && column < source->width;
         param = kiln_xml_next(param), column++) {
        columns[named] = column;
        named += *kiln_xml_attribute(param, "name") != '\0';
    }
    if (!named || named == column) {
        return true;
    }
    if (!kiln_dae_charge(dae, accessor, 8.0 * source->count * named)) {
        return false;
    }
    float *picked = kiln_alloc(dae->scratch, source->count, named * sizeof *picked);
    for (size_t i = 0; picked && i < (size_t)source->count * named; i++) {
        picked[i] = source->floats[i / named * source->stride + columns[i % named]];
    }
    source->floats = picked;
    source->width = source->stride = named;
    return picked != NULL;
}

static bool apply_accessor(dae_reader *dae, const xml_element *accessor, size_t value_count,
                           uint32_t width, dae_source *out)
{
    uint32_t offset = 0;
    uint32_t declared = KILN_NONE - 1;
    out->stride = accessor || !width ? 1 : width;
    if (!kiln_dae_count(dae, accessor, "offset", &offset) ||
        !kiln_dae_count(dae, accessor, "count", &declared) ||
        !kiln_dae_count(dae, accessor, "stride", &out->stride)) {
        return false;
    }
    out->stride = out->stride ? out->stride : 1;
    offset = offset < value_count ? offset : (uint32_t)value_count;

    /* An accessor that is interleaved with others ends before its last stride does. */
    out->width = out->stride - offset % out->stride;
    out->width = out->width < width ? out->stride : out->width;
    size_t available = (value_count - offset + out->stride - out->width) / out->stride;
    out->count = available < declared ? (uint32_t)available : declared;
    out->floats = width ? out->floats + offset : NULL;
    out->names = width ? NULL : out->names + offset;
    return !width || pick_named(dae, accessor, out);
}

/* A source caches one view for each width that has been requested. */
typedef struct source_view {
    uint32_t width;
    dae_source source;
    bool is_checked_for_far;
    const double *far_values;
    const float *linear_colors;
    struct source_view *next;
} source_view;

static source_view *view_source(dae_reader *dae, xml_element *source, uint32_t width)
{
    source_view *known = source->cache;
    for (source_view *view = known; view; view = view->next) {
        if (view->width == width) {
            return view;
        }
    }
    source_view *view = kiln_dae_alloc_cache(dae, source, sizeof *view);
    if (!view) {
        return NULL;
    }
    *view = (source_view){.width = width, .next = known};
    const xml_element *accessor = kiln_xml_child(source, "technique_common/accessor");
    xml_element *array = find_array(dae, source, accessor);
    if (!array || holds_names(array) != !width) {
        return view;
    }
    const kiln_number_list *list = read_array(dae, array);
    if (!list) {
        return NULL;
    }
    view->source = (dae_source){.element = source, .floats = list->values, .names = list->values};
    return apply_accessor(dae, accessor, list->count, width, &view->source) ? view : NULL;
}

bool kiln_dae_source(dae_reader *dae, const xml_element *input, uint32_t width, dae_source *out)
{
    *out = (dae_source){0};
    if (!input) {
        return true;
    }
    const char *url = kiln_xml_attribute(input, "source");
    xml_element *source = kiln_dae_find(dae, kiln_span_of(url), "source", input->parent->parent);
    if (source) {
        const source_view *view = view_source(dae, source, width);
        if (!view) {
            return false;
        }
        *out = view->source;
    }
    kiln_warn_about(dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, input), NULL,
                    !out->element,
                    "<input> refers to \"%.200s\", but the file has no such <source> of %s", url,
                    width ? "numbers" : "names");
    return out->width >= width || !out->count ||
           kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, input),
                     "the source \"%.200s\" has %u numbers to an element, but %.50s needs %u", url,
                     out->width, kiln_xml_attribute(input, "semantic"), width);
}

/* What rounding to floats took from each number of an array. */
static float *read_residuals(dae_reader *dae, const xml_element *array)
{
    const kiln_number_list *floats = array->cache;
    kiln_number_list doubles;
    if (!kiln_dae_charge(dae, array, (double)array->size) ||
        !kiln_dae_list(dae, array, KILN_DOUBLES, &doubles)) {
        return NULL;
    }
    float *residuals = kiln_alloc(dae->scratch, doubles.count, sizeof *residuals);
    for (size_t i = 0; residuals && i < doubles.count; i++) {
        residuals[i] =
            (float)(((const double *)doubles.values)[i] - ((const float *)floats->values)[i]);
    }
    kiln_release(dae->scratch, doubles.values, doubles.count * sizeof(double));
    return residuals;
}

static bool has_far_values(const dae_reader *dae, const dae_source *source, uint32_t width)
{
    size_t span = source->count ? (source->count - 1) * (size_t)source->stride + width : 0;
    return kiln_has_far_values(source->floats, span, kiln_far_distance(dae->scene->source_space));
}

/* Accessors work on floats, so the residuals pass through the same one, and are then added. */
static const double *read_doubles(dae_reader *dae, const dae_source *source, uint32_t width)
{
    const xml_element *accessor = kiln_xml_child(source->element, "technique_common/accessor");
    const xml_element *array = find_array(dae, source->element, accessor);
    dae_source residuals = {.floats = read_residuals(dae, array)};
    if (!residuals.floats ||
        !apply_accessor(dae, accessor, ((const kiln_number_list *)array->cache)->count, width,
                        &residuals)) {
        return NULL;
    }
    double *values = kiln_alloc(dae->scratch, source->count, width * sizeof *values);
    for (size_t i = 0; values && i < source->count; i++) {
        for (size_t k = 0; k < width; k++) {
            values[i * width + k] = (double)source->floats[i * source->stride + k] +
                                    residuals.floats[i * residuals.stride + k];
        }
    }
    return values;
}

bool kiln_dae_far_values(dae_reader *dae, const dae_source *source, uint32_t width,
                         const double **out)
{
    *out = NULL;
    if (!source->element) {
        return true;
    }
    source_view *view = view_source(dae, source->element, width);
    if (!view->is_checked_for_far && has_far_values(dae, source, width)) {
        view->far_values = read_doubles(dae, source, width);
        if (!view->far_values) {
            return false;
        }
    }
    view->is_checked_for_far = true;
    *out = view->far_values;
    return !*out ||
           kiln_dae_charge(dae, source->element, (double)source->count * width * sizeof(float));
}

bool kiln_dae_linearise(dae_reader *dae, dae_source *source)
{
    source_view *view = view_source(dae, source->element, 3);
    if (!view->linear_colors) {
        float *linear = kiln_alloc(dae->scratch, source->count, 4 * sizeof *linear);
        if (!linear || !kiln_dae_charge(dae, source->element, 8.0 * source->count)) {
            return false;
        }
        kiln_linearise_vertex_colors(source->floats, source->count, source->stride, source->width,
                                     linear);
        view->linear_colors = linear;
    }
    source->floats = view->linear_colors;
    source->stride = source->width = 4;
    return true;
}
