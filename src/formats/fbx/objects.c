/* Objects and their connections. Version 7 identifies objects by number, and 6 by class and name.
 */
#include "base/encoding.h"
#include "formats/fbx/reader.h"

fbx_object *kiln_fbx_source(const fbx_object *destination, const char *class_name, const char *type)
{
    for (size_t i = 0; destination && i < destination->sources.count; i++) {
        if (kiln_fbx_is(destination->sources.items[i].object, class_name, type)) {
            return destination->sources.items[i].object;
        }
    }
    return NULL;
}

kiln_place kiln_fbx_place_of(const fbx_reader *fbx, const fbx_object *object)
{
    return kiln_fbx_place(&fbx->tree, object->record);
}

void *kiln_fbx_alloc_cache(fbx_reader *fbx, fbx_object *object, size_t size)
{
    return object->cache = kiln_alloc_zeroed(fbx->scratch, 1, size);
}

bool kiln_fbx_decode(fbx_reader *fbx, kiln_span *text)
{
    if (!text->size) {
        return true;
    }
    kiln_place place = kiln_fbx_place(&fbx->tree, &(fbx_record){.name = *text});
    if (fbx->tree.is_binary) {
        return kiln_decode_name(fbx->ctx, place, text);
    }
    kiln_check_name(fbx->ctx, place, *text);
    return true;
}

const char *kiln_fbx_name(fbx_reader *fbx, kiln_span name)
{
    static const char *const escapes[][2] = {{"&quot;", "\""}, {"&cr;", "\r"}, {"&lf;", "\n"}};
    if (!kiln_fbx_decode(fbx, &name)) {
        return NULL;
    }
    char *copy = kiln_alloc_zeroed(fbx->scratch, name.size + 1, 1);
    for (char *out = copy; out && name.size; out++) {
        size_t taken = 1;
        *out = name.data[0];
        for (size_t i = 0; !fbx->tree.is_binary && i < KILN_COUNT_OF(escapes); i++) {
            if (kiln_span_starts(name, escapes[i][0])) {
                taken = strlen(escapes[i][0]);
                *out = escapes[i][1][0];
            }
        }
        name = kiln_span_from(name, taken);
    }
    return copy;
}

/* ASCII stores "Class::name". Binary stores the name, the bytes 0 and 1, and the class. */
static kiln_span without_class(const fbx_tree *tree, kiln_span name)
{
    if (tree->is_binary) {
        return kiln_take_until(&name, '\0');
    }
    const char *colons = kiln_span_find(name, "::");
    return colons ? kiln_span_between(colons + 2, kiln_span_end(name)) : name;
}

static kiln_span key_of(const fbx_value *id)
{
    return id->kind == FBX_TEXT ? id->text : KILN_KEY_OF(id->integer);
}

fbx_object *kiln_fbx_find(fbx_reader *fbx, const fbx_value *id)
{
    uint32_t index = kiln_table_get(&fbx->by_id, key_of(id));
    return index == KILN_NONE ? NULL : fbx->objects.items[index];
}

fbx_object *kiln_fbx_add_object(fbx_reader *fbx, const fbx_record *record, const fbx_value *id)
{
    const fbx_tree *tree = &fbx->tree;
    kiln_span rest = record->values;
    if (id && id->kind == FBX_NUMBER) {
        kiln_fbx_take(tree, &rest, &(fbx_value){0});
    }
    fbx_object object = {.record = record,
                         .name = without_class(tree, kiln_fbx_take_text(tree, &rest))};
    object.type = kiln_fbx_take_text(tree, &rest);
    object.properties = kiln_fbx_child(record, "Properties70");
    object.properties =
        object.properties ? object.properties : kiln_fbx_child(record, "Properties60");
    fbx_object *copy = kiln_duplicate(fbx->scratch, &object, 1, sizeof object);
    uint32_t *slot =
        id ? kiln_table_at_copy(fbx->scratch, &fbx->by_id, key_of(id)) : &(uint32_t){KILN_NONE};
    if (!copy || !slot) {
        return NULL;
    }
    *slot = *slot == KILN_NONE ? (uint32_t)fbx->objects.count : *slot;
    if (!KILN_APPEND(fbx->scratch, &fbx->objects, copy)) {
        return NULL;
    }
    return copy;
}

bool kiln_fbx_connect(fbx_reader *fbx, fbx_object *source, fbx_object *destination,
                      kiln_span property)
{
    fbx->connection_count++;
    source->is_in_deformer |= kiln_fbx_is(destination, "Deformer", NULL);
    return KILN_APPEND(fbx->scratch, &destination->sources, (fbx_connection){source, property}) &&
           KILN_APPEND(fbx->scratch, &source->destinations,
                       (fbx_connection){destination, property});
}

bool kiln_fbx_count_visits(fbx_reader *fbx, const fbx_object *object, size_t count)
{
    enum { ALWAYS_ALLOWED = 100000, ALLOWED_PER_CONNECTION = 64 };
    fbx->visit_count += count;
    return fbx->visit_count <= ALWAYS_ALLOWED + ALLOWED_PER_CONNECTION * fbx->connection_count +
                                   fbx->tree.source.size ||
           kiln_fail(fbx->ctx, KILN_ERROR_LIMIT, kiln_fbx_place_of(fbx, object),
                     "the file's %zu connections lead to \"%.*s\" over and over; expected each to "
                     "be used a few times",
                     fbx->connection_count, KILN_SHOW(object->name));
}

bool kiln_fbx_charge(fbx_reader *fbx, const char *what, uint64_t bytes)
{
    fbx->expansion += bytes;
    return kiln_check_expansion(fbx->ctx, kiln_in_file(fbx->ctx->name), what, fbx->expansion,
                                fbx->tree.source.size);
}

bool kiln_fbx_note_element(fbx_reader *fbx, fbx_object *object, kiln_element_kind kind,
                           uint32_t index)
{
    fbx_element element = {kind, index, object->elements};
    object->elements = kiln_duplicate(fbx->scratch, &element, 1, sizeof element);
    return object->elements != NULL;
}

/* Exporters omit curve nodes that have no curves, but keep their connections to properties, which
 * loses nothing. Something is lost if a model lacks an object, or a curve lacks its curve node. */
static void warn_of_missing_end(fbx_reader *fbx, const fbx_record *record, kiln_span kind,
                                const fbx_object *source, const fbx_object *destination)
{
    kiln_place place = kiln_fbx_place(&fbx->tree, record);
    if (!source && kiln_span_is(kind, "OO") && kiln_fbx_is(destination, "Model", NULL)) {
        kiln_warn(fbx->ctx, KILN_WARNING_BROKEN_REFERENCE, place,
                  "an object that is connected to \"%.*s\" is not in the file",
                  KILN_SHOW(destination->name));
    }
    if (!destination && kiln_fbx_is(source, "AnimationCurve", NULL)) {
        kiln_warn(fbx->ctx, KILN_WARNING_BROKEN_REFERENCE, place,
                  "an animation curve is connected to an object that is not in the file, "
                  "and is left out");
    }
}

static bool read_connection(fbx_reader *fbx, const fbx_record *record)
{
    const fbx_tree *tree = &fbx->tree;
    kiln_span rest = record->values;
    kiln_span kind = kiln_fbx_take_text(tree, &rest);
    fbx_value from;
    fbx_value to;
    if (!kiln_span_starts(kind, "O") || !kiln_fbx_take(tree, &rest, &from) ||
        !kiln_fbx_take(tree, &rest, &to)) {
        return true;
    }
    fbx_object *source = kiln_fbx_find(fbx, &from);
    fbx_object *destination = kiln_fbx_find(fbx, &to);
    warn_of_missing_end(fbx, record, kind, source, destination);
    return !source || !destination ||
           kiln_fbx_connect(fbx, source, destination, kiln_fbx_take_text(tree, &rest));
}

/* A class has one property template, so all node attributes share that of one type. A light must
 * not take the grey "Color" of a camera's or bone's template. */
static const fbx_record *defaults_for(const fbx_tree *tree, const fbx_object *object,
                                      const fbx_record *template)
{
    bool is_foreign = kiln_fbx_is(object, "NodeAttribute", "Light") &&
                      !kiln_span_find(kiln_fbx_label(tree, template), "Light");
    return is_foreign ? NULL : kiln_fbx_child(template, "Properties70");
}

static bool list_templates(fbx_reader *fbx, kiln_table *by_class, const fbx_record ***templates)
{
    KILN_LIST(const fbx_record *) list = {0};
    for (const fbx_record *type =
             kiln_fbx_child(kiln_fbx_child(&fbx->tree.root, "Definitions"), "ObjectType");
         type; type = kiln_fbx_next(type)) {
        uint32_t *index = kiln_table_at(fbx->scratch, by_class, kiln_fbx_label(&fbx->tree, type));
        if (!index || !KILN_APPEND(fbx->scratch, &list, kiln_fbx_child(type, "PropertyTemplate"))) {
            return false;
        }
        *index = (uint32_t)list.count - 1;
    }
    *templates = list.items;
    return true;
}

bool kiln_fbx_read_objects(fbx_reader *fbx)
{
    fbx_tree *tree = &fbx->tree;
    fbx_record *objects = kiln_fbx_child(&tree->root, "Objects");
    const fbx_record *connections = kiln_fbx_child(&tree->root, "Connections");
    kiln_table by_class = {0};
    const fbx_record **templates = NULL;
    if (!objects || !connections) {
        const fbx_record end = {.name = kiln_span_from(tree->source, tree->source.size)};
        return kiln_fail(fbx->ctx, KILN_ERROR_TRUNCATED, kiln_fbx_place(tree, &end),
                         "the file has no \"%s\" section, so it is cut short or is no FBX model",
                         objects ? "Connections" : "Objects");
    }
    if (!kiln_fbx_predecode(tree, objects) || !list_templates(fbx, &by_class, &templates)) {
        return false;
    }
    for (const fbx_record *record = objects->first_child; record; record = record->next) {
        kiln_span rest = record->values;
        fbx_value id;
        fbx_object *object =
            kiln_fbx_add_object(fbx, record, kiln_fbx_take(tree, &rest, &id) ? &id : NULL);
        if (!object) {
            return false;
        }
        uint32_t index = kiln_table_get(&by_class, record->name);
        object->defaults =
            templates && index != KILN_NONE ? defaults_for(tree, object, templates[index]) : NULL;
    }
    for (const fbx_record *record = connections->first_child; record; record = record->next) {
        if (!read_connection(fbx, record)) {
            return false;
        }
    }
    return true;
}
