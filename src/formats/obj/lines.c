/* The inner loops of the OBJ reader. Line ends come from a SIMD scan, so that the processor can
 * start on a line before it has finished the previous one. */
#include "base/numbers.h"
#include "base/scan.h"
#include "formats/obj/syntax.h"

#include <inttypes.h>
#include <stdio.h>

typedef enum line_kind {
    POSITION_LINE = OBJ_POSITION,
    UV_LINE = OBJ_UV,
    NORMAL_LINE = OBJ_NORMAL,
    FACE_LINE,
    POLYLINE_LINE,
    POINTS_LINE,
    OTHER_LINE,
    EMPTY_LINE
} line_kind;

enum { MAX_NUMBERS = 7 };

static const char *const NOUNS[OBJ_ATTRIBUTE_COUNT] = {"vertex", "UV", "normal"};

KILN_INLINED const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && kiln_is_space(*at)) {
        at++;
    }
    return at;
}

KILN_INLINED bool ends_word(const char *at, const char *end)
{
    return at == end || kiln_is_space(*at) || *at == '#';
}

/* Moves `*start` to the keyword, and past it if the line holds numbers. */
KILN_INLINED line_kind classify(const char **start, const char *end)
{
    const char *at = *start = skip_spaces(*start, end);
    if (at == end) {
        return EMPTY_LINE;
    }
    char first = kiln_lower(at[0]);
    if (at + 1 == end || kiln_is_space(at[1])) {
        if (first == 'v' || first == 'f') {
            *start = at + 1;
            return first == 'v' ? POSITION_LINE : FACE_LINE;
        }
        if (first == 'l' || first == 'p') {
            *start = at + 1;
            return first == 'l' ? POLYLINE_LINE : POINTS_LINE;
        }
    } else if (first == 'v' && (at + 2 == end || kiln_is_space(at[2]))) {
        char second = kiln_lower(at[1]);
        if (second == 't' || second == 'n') {
            *start = at + 2;
            return second == 't' ? UV_LINE : NORMAL_LINE;
        }
    }
    return OTHER_LINE;
}

/* Stops when `visit` returns false. */
KILN_INLINED void for_each_line(kiln_span text, bool (*visit)(void *, const char *, const char *),
                                void *user)
{
    const char *start = text.data;
    kiln_scanner scanner;
    kiln_scan_start(&scanner, text, KILN_SCAN_LINE_ENDS);
    while (kiln_scan_block(&scanner)) {
        for (size_t i = 0; i < scanner.mask_count; i++) {
            for (uint64_t mask = scanner.masks[i]; mask; mask &= mask - 1) {
                const char *end = kiln_scan_match(&scanner, i, mask);
                if (!visit(user, start, end)) {
                    return;
                }
                start = end + 1;
            }
        }
    }
    visit(user, start, kiln_span_end(text));
}

KILN_INLINED bool count_line(void *user, const char *start, const char *end)
{
    obj_chunk *chunk = user;
    line_kind kind = classify(&start, end);
    if (kind <= NORMAL_LINE) {
        chunk->counts[kind]++;
    } else if (kind <= POINTS_LINE && chunk->ring_count++ == 0) {
        chunk->first_ring_size = kiln_count_words(kiln_span_between(start, end));
    }
    return true;
}

static bool has_continuation(kiln_span text)
{
    for (const char *at = kiln_span_find(text, "\\"); at; at = kiln_span_find(text, "\\")) {
        text = kiln_span_between(at + 1, kiln_span_end(text));
        while (text.size && (text.data[0] == ' ' || text.data[0] == '\t')) {
            text = kiln_span_from(text, 1);
        }
        if (!text.size || kiln_is_space(text.data[0])) {
            return true;
        }
    }
    return false;
}

void kiln_obj_count_chunk(obj_chunk *chunk)
{
    for_each_line(chunk->text, count_line, chunk);
    chunk->has_continuation = has_continuation(chunk->text);
}

typedef struct line_parser {
    obj_file *file;
    obj_chunk *chunk;
    const char *text_end;
    size_t counts[OBJ_ATTRIBUTE_COUNT]; /* defined so far */
    uint32_t *next_size;
    obj_item *open; /* the item that the next element can extend, or NULL */
} line_parser;

__attribute__((format(printf, 3, 4), cold)) static bool fail_at(obj_chunk *chunk, const char *at,
                                                                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(chunk->error, sizeof chunk->error, format, arguments);
    va_end(arguments);
    chunk->error_at = at;
    chunk->failed = true;
    return false;
}

static bool fail_on_word(obj_chunk *chunk, const char *at, const char *end, const char *expected)
{
    kiln_span rest = kiln_span_between(at, end);
    kiln_span word = kiln_take_word(&rest);
    return fail_at(chunk, at, "found \"%.*s\", but expected %s", KILN_SHOW(word), expected);
}

static bool fail_no_memory(obj_chunk *chunk)
{
    chunk->failed = true;
    return false;
}

static void count_defect(obj_defect *defect, const char *at)
{
    defect->first = defect->count++ ? defect->first : at;
}

/* Six numbers are a position and a colour, and a seventh is its alpha. */
static bool store_color(line_parser *parser, const float *numbers, size_t count)
{
    obj_file *file = parser->file;
    if (!file->colors) {
        file->needs_colors = true;
        return false;
    }
    memcpy(file->colors + 4 * parser->counts[OBJ_POSITION], numbers + 3,
           (count < MAX_NUMBERS ? 3 : 4) * sizeof *numbers);
    return true;
}

KILN_INLINED bool parse_vertex(line_parser *parser, obj_attribute attribute, const char *at,
                               const char *end)
{
    const char *start = at;
    float numbers[MAX_NUMBERS + 1];
    size_t count = 0;
    bool had_comma = false;
    numbers[1] = 0;
    while ((at = skip_spaces(at, end)) < end && *at != '#') {
        const char *stop = kiln_parse_float(at, parser->text_end, &numbers[count], &had_comma);
        if (!stop || !ends_word(stop, end)) {
            return fail_on_word(parser->chunk, at, end, "a number");
        }
        count += count < MAX_NUMBERS;
        at = stop + (stop < end && *stop != '#');
    }
    size_t needed = attribute == OBJ_UV ? 1 : 3;
    if (count < needed) {
        return fail_at(parser->chunk, start, "a %s has %zu of the %zu numbers that it needs",
                       NOUNS[attribute], count, needed);
    }
    if (had_comma) {
        count_defect(&parser->chunk->commas, start);
    }
    if (attribute == OBJ_POSITION && count >= 6 && !store_color(parser, numbers, count)) {
        return false;
    }
    size_t width = attribute == OBJ_UV ? 2 : 3;
    float *out = parser->file->values[attribute] + width * parser->counts[attribute]++;
    for (size_t i = 0; i < width; i++) {
        out[i] = numbers[i];
    }
    return true;
}

/* OBJ counts from 1; a negative index counts back from the newest. */
static bool resolve_index_slowly(line_parser *parser, obj_attribute attribute, int64_t index,
                                 const char *at, uint32_t *out)
{
    size_t total = parser->file->counts[attribute];
    size_t so_far = parser->counts[attribute];
    const char *noun = NOUNS[attribute];
    if (attribute != OBJ_POSITION && (!total || !index)) {
        count_defect(&parser->chunk->absent[attribute], at);
        *out = KILN_NONE;
        return true;
    }
    if (index < 0 && (uint64_t)-index <= so_far) {
        *out = (uint32_t)(so_far - (size_t)-index);
        return true;
    }
    if (index < 0) {
        return fail_at(parser->chunk, at,
                       "the %s index %" PRId64 " counts back past the %zu defined so far", noun,
                       index, so_far);
    }
    if (!index) {
        return fail_at(parser->chunk, at, "a vertex index is 0, but OBJ counts from 1");
    }
    return fail_at(parser->chunk, at,
                   "the %s index %" PRId64 " is past the %zu that the file defines", noun, index,
                   total);
}

/* Returns the end of the index, or NULL. An index that is out of range also fails the chunk. */
KILN_INLINED const char *parse_index(line_parser *parser, obj_attribute attribute, const char *at,
                                     uint32_t *out)
{
    int64_t index = 0;
    const char *stop = kiln_parse_integer(at, parser->text_end, &index);
    *out = (uint32_t)(index - 1);
    if ((uint64_t)index - 1 >= parser->file->counts[attribute] && stop) {
        uint32_t resolved = 0;
        stop = resolve_index_slowly(parser, attribute, index, at, &resolved) ? stop : NULL;
        *out = resolved;
    }
    return stop;
}

KILN_INLINED const char *parse_corner(line_parser *parser, const char *at, const char *end,
                                      uint32_t corner[OBJ_ATTRIBUTE_COUNT])
{
    at = parse_index(parser, OBJ_POSITION, at, &corner[OBJ_POSITION]);
    if (at && at < end && *at == '/' && !ends_word(++at, end)) {
        if (*at != '/') {
            at = parse_index(parser, OBJ_UV, at, &corner[OBJ_UV]);
        }
        if (at && at < end && *at == '/' && !ends_word(++at, end)) {
            at = parse_index(parser, OBJ_NORMAL, at, &corner[OBJ_NORMAL]);
        }
    }
    return at && ends_word(at, end) ? at : NULL;
}

/* Fast path for corners that have `width` positive indices in range, with single spaces between
 * them. Returns how many it has parsed, and leaves `*start` at the first other corner. */
KILN_INLINED uint32_t parse_plain_corners(const line_parser *parser, size_t width,
                                          const char **start, const char *end)
{
    const obj_chunk *chunk = parser->chunk;
    const size_t *counts = parser->file->counts;
    uint32_t *out = chunk->indices.items + chunk->indices.count;
    size_t room = (chunk->indices.capacity - chunk->indices.count) / width;
    uint32_t size = 0;
    if (parser->text_end - end < KILN_NUMBER_LOOKAHEAD) {
        return 0;
    }
    for (const char *at = *start; at < end && size < room; size++, out += width, *start = at) {
        bool is_plain = true;
        for (size_t i = 0; i < width; i++) {
            uint64_t index = 0;
            is_plain &= *at == (i ? '/' : ' ');
            at += 1 + kiln_leading_digits(at + 1, &index);
            is_plain &= index - 1 < counts[i];
            out[i] = (uint32_t)(index - 1);
        }
        if (!is_plain || !kiln_is_space(*at) || at > end) {
            break;
        }
    }
    return size;
}

/* Without UVs, a corner's second slot is its third index, which the fast path does not read. */
KILN_INLINED uint32_t parse_plain_start(const line_parser *parser, const char **start,
                                        const char *end)
{
    const obj_file *file = parser->file;
    if (file->slot_count == 3) {
        return parse_plain_corners(parser, 3, start, end);
    }
    if (file->slot_count == 1) {
        return parse_plain_corners(parser, 1, start, end);
    }
    return file->counts[OBJ_UV] ? parse_plain_corners(parser, 2, start, end) : 0;
}

static bool grow_indices(obj_chunk *chunk)
{
    size_t capacity = 2 * chunk->indices.capacity + 1024;
    uint32_t *larger = kiln_alloc(&chunk->arena, capacity, sizeof *larger);
    if (!larger) {
        return fail_no_memory(chunk);
    }
    memcpy(larger, chunk->indices.items, chunk->indices.capacity * sizeof *larger);
    chunk->indices.items = larger;
    chunk->indices.capacity = capacity;
    return true;
}

static bool add_item(line_parser *parser, obj_item item)
{
    obj_chunk *chunk = parser->chunk;
    if (!KILN_APPEND(&chunk->arena, &chunk->items, item)) {
        return fail_no_memory(chunk);
    }
    parser->open = item.is_elements ? &chunk->items.items[chunk->items.count - 1] : NULL;
    return true;
}

/* If the last line has no line end, a corner with fewer indices than the first means truncation. */
static bool check_last_line(const line_parser *parser, kiln_topology topology, kiln_span line)
{
    size_t corner_count = 0;
    size_t slashes[2] = {0};
    kiln_span rest = kiln_take_until(&line, '#');
    for (kiln_span word = kiln_take_word(&rest); word.size; word = kiln_take_word(&rest)) {
        size_t *count = &slashes[corner_count++ > 0];
        *count = 0;
        for (size_t i = 0; i + 1 < word.size; i++) {
            *count += word.data[i] == '/' && word.data[i + 1] != '/';
        }
    }
    return topology != KILN_TRIANGLES || (corner_count >= 3 && slashes[1] >= slashes[0]) ||
           fail_at(parser->chunk, rest.data, "a face is not complete");
}

KILN_INLINED bool parse_elements(line_parser *parser, kiln_topology topology, const char *at,
                                 const char *end)
{
    obj_chunk *chunk = parser->chunk;
    const obj_file *file = parser->file;
    kiln_span line = kiln_span_between(at, end);
    if ((!parser->open || parser->open->topology != topology) &&
        !add_item(
            parser,
            (obj_item){
                line, true, topology, {true}, chunk->indices.count, parser->next_size, 0, true})) {
        return false;
    }
    size_t slot_count = file->slot_count;
    uint32_t size = parse_plain_start(parser, &at, end);
    size_t used = chunk->indices.count + size * slot_count;
    uint32_t all_uvs = size && slot_count > 1 ? 0 : KILN_NONE;
    uint32_t all_normals = size && slot_count > 2 ? 0 : KILN_NONE;
    for (; (at = skip_spaces(at, end)) < end && *at != '#'; size++, used += slot_count) {
        uint32_t corner[OBJ_ATTRIBUTE_COUNT] = {KILN_NONE, KILN_NONE, KILN_NONE};
        const char *stop = parse_corner(parser, at, end, corner);
        if (!stop) {
            return !chunk->failed && fail_on_word(chunk, at, end, "an index such as 7 or 7/2/5");
        }
        if (chunk->indices.capacity - used < slot_count && !grow_indices(chunk)) {
            return false;
        }
        /* An attribute with no slot writes to slot 0, which the position then overwrites. */
        uint32_t *out = chunk->indices.items + used;
        out[file->counts[OBJ_NORMAL] ? file->slots[OBJ_NORMAL] : 0] = corner[OBJ_NORMAL];
        out[file->counts[OBJ_UV] ? file->slots[OBJ_UV] : 0] = corner[OBJ_UV];
        out[0] = corner[OBJ_POSITION];
        all_uvs &= corner[OBJ_UV];
        all_normals &= corner[OBJ_NORMAL];
        at = stop + (stop < end && *stop != '#');
    }
    obj_item *item = parser->open;
    chunk->indices.count = used;
    *parser->next_size++ = size;
    item->ring_count++;
    item->is_uniform &= size == item->sizes[0];
    item->has[OBJ_UV] |= all_uvs != KILN_NONE;
    item->has[OBJ_NORMAL] |= all_normals != KILN_NONE;
    return end != parser->text_end || check_last_line(parser, topology, line);
}

static bool parse_rare_line(line_parser *parser, line_kind kind, const char *at, const char *end)
{
    kiln_span line = kiln_span_between(at, end);
    if (kind != OTHER_LINE) {
        return parse_elements(parser, kind == POINTS_LINE ? KILN_POINTS : KILN_LINES, at, end);
    }
    return (*at == '#' && !kiln_span_starts(line, "#MRGB ")) ||
           add_item(parser, (obj_item){.text = line});
}

KILN_INLINED bool parse_line(void *parser, const char *at, const char *end)
{
    line_kind kind = classify(&at, end);
    switch (kind) {
    case POSITION_LINE:
        return parse_vertex(parser, OBJ_POSITION, at, end);
    case UV_LINE:
        return parse_vertex(parser, OBJ_UV, at, end);
    case NORMAL_LINE:
        return parse_vertex(parser, OBJ_NORMAL, at, end);
    case FACE_LINE:
        return parse_elements(parser, KILN_TRIANGLES, at, end);
    case EMPTY_LINE:
        return true;
    default:
        return parse_rare_line(parser, kind, at, end);
    }
}

void kiln_obj_parse_chunk(obj_file *file, obj_chunk *chunk)
{
    line_parser parser = {file, chunk, kiln_span_end(file->text), .next_size = chunk->sizes};
    memcpy(parser.counts, chunk->counts, sizeof parser.counts);
    chunk->indices.count = chunk->items.count = 0;
    chunk->commas = chunk->absent[OBJ_UV] = chunk->absent[OBJ_NORMAL] = (obj_defect){0};
    if (!file->needs_colors) {
        for_each_line(chunk->text, parse_line, &parser);
    }
    size_t first = 3 * chunk->counts[OBJ_POSITION];
    if (kiln_has_far_values(file->values[OBJ_POSITION] + first,
                            3 * parser.counts[OBJ_POSITION] - first, file->far_distance)) {
        file->has_far_positions = true;
    }
}

static bool parse_precise_line(void *user, const char *at, const char *end)
{
    double **out = user;
    if (classify(&at, end) == POSITION_LINE) {
        for (size_t i = 0; at && i < 3; i++) {
            at = kiln_parse_double(skip_spaces(at, end), end, *out + i, &(bool){false});
        }
        *out += 3;
    }
    return true;
}

void kiln_obj_parse_precisely(const obj_file *file, const obj_chunk *chunk)
{
    double *out = file->precise_positions + 3 * chunk->counts[OBJ_POSITION];
    for_each_line(chunk->text, parse_precise_line, &out);
}
