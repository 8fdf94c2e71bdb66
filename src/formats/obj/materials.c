#include "formats/obj/materials.h"

#include "base/encoding.h"

#include <meshkiln/build.h>

kiln_span kiln_obj_without_quotes(kiln_span name)
{
    bool is_quoted = name.size >= 2 && name.data[0] == '"' && name.data[name.size - 1] == '"';
    return is_quoted ? (kiln_span){name.data + 1, name.size - 2} : name;
}

/* Checks only the end of the text, because it is called for every word of a line. */
static bool ends_in_file_name(kiln_span text)
{
    const size_t longest = strlen(".jpeg");
    text = kiln_span_trim(text);
    text = kiln_span_from(text, text.size > longest + 1 ? text.size - longest - 1 : 0);
    return kiln_is_among(kiln_path_extension(text), "mtl png jpg jpeg tga bmp");
}

kiln_span kiln_obj_before_comment(kiln_span text)
{
    text = kiln_span_trim(text);
    bool names_file = ends_in_file_name(text);
    kiln_span rest = text;
    for (kiln_span word = kiln_take_word(&rest); word.size; word = kiln_take_word(&rest)) {
        kiln_span before = kiln_span_between(text.data, word.data);
        if (word.data[0] == '#' && (ends_in_file_name(before) || (word.size == 1 && !names_file))) {
            return kiln_span_trim(before);
        }
    }
    return text;
}

/* Returns the table entry for a name, or NULL. Keys are UTF-8, because the OBJ and the MTL may
 * differ in encoding. */
static uint32_t *slot_of(obj_library *library, kiln_table *table, kiln_span name)
{
    kiln_arena *scratch = &library->reader->ctx->scratch;
    if (!kiln_is_utf8(name)) {
        const char *converted = kiln_copy_as_utf8(scratch, name);
        return converted ? kiln_table_at(scratch, table, kiln_span_of(converted)) : NULL;
    }
    return kiln_table_at_copy(scratch, table, name);
}

static bool index_definitions(obj_library *library, const char *path, kiln_span text)
{
    kiln_context *ctx = library->reader->ctx;
    obj_definition *open = NULL;
    for (kiln_span rest = text; rest.size;) {
        kiln_span line = kiln_take_line(&rest);
        if (!kiln_span_is_nocase(kiln_take_word(&line), "newmtl")) {
            if (open) {
                open->statements = kiln_span_between(open->statements.data, rest.data);
            }
            continue;
        }
        uint32_t *index = slot_of(library, &library->definitions_by_name, kiln_span_trim(line));
        uint32_t *plain_index =
            slot_of(library, &library->definitions_by_plain_name, kiln_obj_before_comment(line));
        obj_definition definition = {path, text, {rest.data, 0}};
        if (!index || !plain_index ||
            !KILN_APPEND(&ctx->scratch, &library->definitions, definition)) {
            return false;
        }
        uint32_t newest = (uint32_t)library->definitions.count - 1;
        open = &library->definitions.items[newest];
        *index = *index == KILN_NONE ? newest : *index;
        *plain_index = *plain_index == KILN_NONE ? newest : *plain_index;
    }
    return true;
}

static bool open_file(obj_library *library, const char *path)
{
    kiln_context *ctx = library->reader->ctx;
    uint32_t *opened = slot_of(library, &library->opened_files, kiln_span_of(path));
    if (!opened || *opened != KILN_NONE) {
        return opened != NULL;
    }
    *opened = 0;
    kiln_input input;
    if (!kiln_open_external_file(&library->reader->external_files, path, &input)) {
        return false;
    }
    library->lacks_file |= !input.bytes.data;
    kiln_span text = {kiln_span_copy(&ctx->scratch, input.bytes), input.bytes.size};
    kiln_input_close(ctx, &input);
    return text.data && kiln_decode_text(ctx, path, &text) &&
           index_definitions(library, path, text);
}

/* Sets `*found` if the library is there. */
static bool try_name(obj_library *library, kiln_span name, bool *found)
{
    const char *path = NULL;
    if (!kiln_find_external_file(&library->reader->external_files, NULL,
                                 kiln_obj_without_quotes(name), &path)) {
        return false;
    }
    *found |= path != NULL;
    return !path || open_file(library, path);
}

/* Takes a name whose spaces are escaped with backslashes. Returns it unescaped, or NULL. */
static const char *take_escaped_name(kiln_arena *arena, kiln_span *rest)
{
    kiln_span name = kiln_take_word(rest);
    while (kiln_span_end(name)[-1] == '\\' && rest->size) {
        name = kiln_span_between(name.data, kiln_span_end(kiln_take_word(rest)));
    }
    char *plain = kiln_alloc_zeroed(arena, name.size + 1, 1);
    for (size_t i = 0, size = 0; plain && i < name.size; i++) {
        plain[size] = name.data[i];
        size += !kiln_span_starts(kiln_span_from(name, i), "\\ ");
    }
    return plain;
}

/* Missing names are reported in a second pass, and only if some name was found. */
static bool try_each_name(obj_library *library, kiln_place place, kiln_span names, bool *found)
{
    for (size_t pass = 0; pass < 2 && (!pass || *found); pass++) {
        for (kiln_span rest = names; rest.size;) {
            const char *name = take_escaped_name(&library->reader->ctx->scratch, &rest);
            bool is_there = false;
            if (!name || !try_name(library, kiln_span_of(name), &is_there) ||
                (pass && !is_there &&
                 !kiln_note_missing(&library->reader->external_files, place, "material library",
                                    kiln_span_of(name)))) {
                return false;
            }
            *found |= is_there;
        }
    }
    return true;
}

/* Users often rename a model and its library together, but not the mtllib statement. */
static bool try_own_name(obj_library *library, bool *found)
{
    kiln_span stem = library->reader->external_files.search.stem;
    const char *name =
        kiln_format_text(&library->reader->ctx->scratch, "%.*s.mtl", (int)stem.size, stem.data);
    return name && (!stem.size || try_name(library, kiln_span_of(name), found));
}

bool kiln_obj_open_libraries(obj_library *library, kiln_place place, kiln_span names)
{
    names = kiln_obj_before_comment(names);
    uint32_t *named = slot_of(library, &library->named_files, names);
    if (!named || *named != KILN_NONE || !names.size) {
        return named != NULL;
    }
    *named = 0;
    bool found = false;
    if (!try_name(library, names, &found) ||
        (!found && !try_each_name(library, place, names, &found))) {
        return false;
    }
    if (found) {
        return true;
    }
    if (!try_own_name(library, &found)) {
        return false;
    }
    if (found) {
        kiln_warn(library->reader->ctx, KILN_WARNING_REPAIRED, place,
                  "the material library \"%.*s\" is missing, so the one with the model's own name "
                  "is used",
                  KILN_SHOW(names));
        return true;
    }
    library->lacks_file = true;
    return kiln_note_missing(&library->reader->external_files, place, "material library", names);
}

bool kiln_obj_use_material(obj_library *library, kiln_place place, kiln_span name,
                           uint32_t *material)
{
    kiln_reader *reader = library->reader;
    bool found = false;
    if (!library->named_files.count &&
        !(slot_of(library, &library->named_files, kiln_span_of("")) &&
          try_own_name(library, &found))) {
        return false;
    }
    const uint32_t *definition = slot_of(library, &library->definitions_by_name, name);
    if (definition && *definition == KILN_NONE) {
        const uint32_t *plain =
            slot_of(library, &library->definitions_by_plain_name, kiln_obj_before_comment(name));
        name = plain && *plain != KILN_NONE ? kiln_obj_before_comment(name) : name;
        definition = plain;
    }
    uint32_t *index = slot_of(library, &library->materials_by_name, name);
    if (!definition || !index) {
        return false;
    }
    *material = *index;
    if (*index != KILN_NONE ||
        (*definition == KILN_NONE && (!name.size || kiln_is_among(name, "(null) none")))) {
        return true;
    }
    const char *copy = kiln_span_copy(&reader->ctx->scratch, name);
    *material = *index = copy ? kiln_add_material(reader->scene, copy) : KILN_NONE;
    if (*index == KILN_NONE || *definition != KILN_NONE) {
        return *index != KILN_NONE &&
               kiln_obj_read_material(reader, &library->definitions.items[*definition], *index);
    }
    if (!library->lacks_file) {
        kiln_warn(reader->ctx, KILN_WARNING_BROKEN_REFERENCE, place,
                  "the material \"%.*s\" is in no material library, and is plain white",
                  KILN_SHOW(name));
    }
    return true;
}
