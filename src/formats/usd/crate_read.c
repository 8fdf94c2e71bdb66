/* The sections of a crate file. */
#include "base/sizes.h"
#include "formats/usd/crate.h"

/* Version 0.4, of 2017, is the first with compressed sections. */
enum { MIN_VERSION = 4, MAX_FIELDS_IN_SPEC = 1024 };

typedef struct crate_fields {
    const uint32_t *names; /* tokens */
    const char *values;    /* 64 bits each */
    uint64_t count;
    const uint32_t *sets; /* lists of fields, each ended by KILN_NONE */
    uint64_t set_size;
} crate_fields;

static bool seek_section(usd_crate *crate, const char *name)
{
    crate->offset = 16;
    uint64_t contents = kiln_usd_crate_uint(crate, 8);
    crate->offset = kiln_saturated_size(contents);
    for (size_t count = kiln_usd_crate_count(crate, CRATE_SECTION_NAME_SIZE + 16); count; count--) {
        const char *found = kiln_usd_crate_take(crate, 1, CRATE_SECTION_NAME_SIZE);
        uint64_t start = kiln_usd_crate_uint(crate, 8);
        kiln_usd_crate_uint(crate, 8);
        if (found && strncmp(found, name, CRATE_SECTION_NAME_SIZE) == 0) {
            crate->offset = kiln_saturated_size(start);
            return true;
        }
    }
    return kiln_usd_crate_fail(crate, "the table of contents lacks a section");
}

static bool read_tokens(usd_crate *crate)
{
    uint64_t count = kiln_usd_crate_uint(crate, 8);
    uint64_t size = kiln_usd_crate_uint(crate, 8);
    const char *data = kiln_usd_crate_unpack(crate, count > size ? count : size, &size);
    if (!data) {
        return false;
    }
    kiln_span rest = {data, (size_t)size};
    crate->tokens = kiln_alloc(&crate->ctx->scratch, (size_t)count, sizeof *crate->tokens);
    for (; crate->tokens && crate->token_count < count; crate->token_count++) {
        const char *token = kiln_usd_token(crate->layer->pool, kiln_take_until(&rest, '\0'));
        if (!token) {
            return false;
        }
        crate->tokens[crate->token_count] = token;
    }
    return crate->tokens != NULL;
}

static bool read_strings(usd_crate *crate)
{
    size_t count = kiln_usd_crate_count(crate, 4);
    crate->strings = kiln_alloc(&crate->ctx->scratch, count, sizeof *crate->strings);
    while (crate->strings && crate->string_count < count) {
        uint64_t token = kiln_usd_crate_uint(crate, 4);
        crate->strings[crate->string_count++] = kiln_usd_crate_token(crate, token);
    }
    return crate->strings && !crate->failed;
}

static bool read_fields(usd_crate *crate, crate_fields *out)
{
    out->count = kiln_usd_crate_uint(crate, 8);
    out->names = kiln_usd_crate_integers(crate, out->count, 4);
    uint64_t size = 8 * out->count;
    out->values = out->names ? kiln_usd_crate_unpack(crate, size, &size) : NULL;
    if (!out->values || !seek_section(crate, "FIELDSETS")) {
        return false;
    }
    out->set_size = kiln_usd_crate_uint(crate, 8);
    out->sets = kiln_usd_crate_integers(crate, out->set_size, 4);
    return out->sets != NULL;
}

/* A negative token names a property. A variant's token is "{SET=SELECTION}". */
static const usd_path *append_element(usd_crate *crate, const usd_path *parent, int64_t token)
{
    usd_pool *pool = crate->layer->pool;
    const char *name = kiln_usd_crate_token(crate, (uint64_t)(token < 0 ? -token : token));
    if (token >= 0 && *name == '{') {
        kiln_span rest = kiln_span_of(name + 1);
        name = kiln_usd_token(pool, kiln_take_until(&rest, '}'));
        return kiln_usd_path(pool, parent, USD_VARIANT, name);
    }
    return kiln_usd_path(pool, parent, token < 0 || *name == '[' ? USD_PROPERTY : USD_PRIM, name);
}

/* Paths are stored depth first. A jump of -2 marks a last leaf, -1 a path with only children, 0 one
 * with only a next sibling, and more one with both. */
static bool build_paths(usd_crate *crate, size_t count, const uint32_t *indices,
                        const int32_t *tokens, const int32_t *jumps)
{
    usd_path_list resumed = {0}; /* the parents of the siblings that are still to come */
    const usd_path *parent = NULL;
    for (size_t i = 0; i < count; i++) {
        if (indices[i] >= crate->path_count || (i && !parent)) {
            return kiln_usd_crate_fail(crate, "the tree of paths is damaged");
        }
        const usd_path *path =
            i ? append_element(crate, parent, tokens[i]) : &crate->layer->pool->root;
        if (!path || (jumps[i] > 0 && !KILN_APPEND(&crate->ctx->scratch, &resumed, parent))) {
            return false;
        }
        if (path->depth > crate->ctx->limits.depth) {
            return kiln_fail(crate->ctx, KILN_ERROR_LIMIT, kiln_in_file(crate->layer->name),
                             "prims are nested deeper than the limit of %u",
                             crate->ctx->limits.depth);
        }
        crate->paths[indices[i]] = path;
        if (jumps[i] < -1) {
            parent = resumed.count ? resumed.items[--resumed.count] : NULL;
        } else if (jumps[i] != 0) {
            parent = path;
        }
    }
    return !crate->failed;
}

/* Three columns of integers, each compressed by itself. */
static bool read_columns(usd_crate *crate, uint64_t count, const void *columns[3])
{
    for (size_t i = 0; i < 3; i++) {
        if (!(columns[i] = kiln_usd_crate_integers(crate, count, 4))) {
            return false;
        }
    }
    return true;
}

static bool read_paths(usd_crate *crate)
{
    uint64_t total = kiln_usd_crate_uint(crate, 8);
    uint64_t count = kiln_usd_crate_uint(crate, 8);
    const void *columns[3];
    if (!read_columns(crate, count, columns)) {
        return false;
    }
    /* The empty path has an index, but is not stored. */
    if (total > count + 1) {
        return kiln_usd_crate_fail(crate, "the file counts more paths than it has");
    }
    crate->path_count = (size_t)total;
    crate->paths =
        kiln_alloc_zeroed(&crate->ctx->scratch, crate->path_count, sizeof(const usd_path *));
    return crate->paths && build_paths(crate, (size_t)count, columns[0], columns[1], columns[2]);
}

static bool list_names(usd_crate *crate, const usd_spec *spec, usd_path_kind kind,
                       const usd_value *names, usd_path_list *out)
{
    out->count = 0;
    for (size_t i = 0; names->kind == USD_TOKENS && i < names->count; i++) {
        const usd_path *path =
            kiln_usd_find_path(crate->layer->pool, spec->path, kind, names->tokens[i]);
        if (path && !KILN_APPEND(&crate->ctx->scratch, out, path)) {
            return false;
        }
    }
    return true;
}

/* A crate has the paths of sublayers and their offsets as two fields. */
static bool join_sublayers(usd_crate *crate, usd_spec *root, const usd_value *offsets)
{
    const usd_value *paths = kiln_usd_field(root, USD_SUBLAYERS);
    if (!paths || paths->kind != USD_TOKENS) {
        return true;
    }
    usd_item *items = kiln_alloc(&crate->ctx->scratch, paths->count, sizeof *items);
    for (size_t i = 0; items && i < paths->count; i++) {
        items[i] = (usd_item){USD_EXPLICIT, paths->tokens[i], .scale = 1};
        if (offsets->kind == USD_DOUBLES && offsets->width == 2 && i < offsets->count) {
            items[i].offset = offsets->doubles[2 * i];
            items[i].scale = offsets->doubles[2 * i + 1];
        }
    }
    return items &&
           kiln_usd_set_field(crate->layer, root, USD_SUBLAYERS,
                              (usd_value){USD_ITEMS, .count = paths->count, .items = items});
}

static bool read_field(usd_crate *crate, usd_spec *spec, const char *name, uint64_t representation,
                       usd_value *sublayer_offsets)
{
    usd_value value;
    if (strcmp(name, "specifier") == 0) {
        spec->specifier = (representation & 0xFF) % (USD_CLASS + 1);
        return true;
    }
    if (strcmp(name, "subLayerOffsets") == 0) {
        return kiln_usd_crate_value(crate, representation, sublayer_offsets);
    }
    bool is_children = strcmp(name, "primChildren") == 0;
    if (is_children || strcmp(name, "properties") == 0) {
        return kiln_usd_crate_value(crate, representation, &value) &&
               list_names(crate, spec, is_children ? USD_PRIM : USD_PROPERTY, &value,
                          is_children ? &spec->children : &spec->properties);
    }
    for (usd_key key = 0; key < USD_KEY_COUNT; key++) {
        if (strcmp(name, kiln_usd_keys[key].crate_name) == 0) {
            return kiln_usd_crate_value(crate, representation, &value) &&
                   kiln_usd_set_field(crate->layer, spec, key, value);
        }
    }
    return true;
}

static bool read_spec(usd_crate *crate, const crate_fields *fields, const usd_path *path,
                      uint64_t first)
{
    if (!path || kiln_usd_find_spec(crate->layer, path->parent ? path : NULL)) {
        return kiln_usd_crate_fail(crate, "a spec has no path of its own");
    }
    usd_spec *spec = kiln_usd_add_spec(crate->layer, NULL, path);
    usd_value sublayer_offsets = {0};
    for (uint64_t i = first; spec && (i >= fields->set_size || fields->sets[i] != KILN_NONE); i++) {
        if (i >= fields->set_size || fields->sets[i] >= fields->count ||
            i - first > MAX_FIELDS_IN_SPEC) {
            return kiln_usd_crate_fail(crate, "a spec's list of fields is damaged");
        }
        uint64_t representation = 0;
        memcpy(&representation, fields->values + 8 * (size_t)fields->sets[i], 8);
        const char *name = kiln_usd_crate_token(crate, fields->names[fields->sets[i]]);
        if (!read_field(crate, spec, name, representation, &sublayer_offsets)) {
            return false;
        }
    }
    return spec && !crate->failed &&
           (path->parent || join_sublayers(crate, spec, &sublayer_offsets));
}

static bool read_specs(usd_crate *crate, const crate_fields *fields)
{
    const unsigned kept = 1U << CRATE_ATTRIBUTE | 1U << CRATE_PRIM | 1U << CRATE_ROOT |
                          1U << CRATE_RELATIONSHIP | 1U << CRATE_VARIANT;
    uint64_t count = kiln_usd_crate_uint(crate, 8);
    const void *columns[3];
    if (!read_columns(crate, count, columns)) {
        return false;
    }
    const uint32_t *paths = columns[0];
    const uint32_t *sets = columns[1];
    const uint32_t *types = columns[2];
    for (size_t i = 0; i < count; i++) {
        if (types[i] <= CRATE_VARIANT && kept >> types[i] & 1 &&
            !read_spec(crate, fields, kiln_usd_crate_path(crate, paths[i]), sets[i])) {
            return false;
        }
    }
    return true;
}

bool kiln_usd_parse_crate(usd_layer *layer)
{
    usd_crate crate = {.ctx = layer->pool->ctx, .layer = layer, .offset = strlen(CRATE_MAGIC)};
    layer->is_binary = true;
    unsigned major = (unsigned)kiln_usd_crate_uint(&crate, 1);
    crate.version = (unsigned)kiln_usd_crate_uint(&crate, 1);
    if (major || crate.version < MIN_VERSION) {
        return kiln_fail(crate.ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(layer->name),
                         "is a crate file of version %u.%u, but 0.%d or a later 0.x is needed; "
                         "usdcat can rewrite it",
                         major, crate.version, MIN_VERSION);
    }
    crate_fields fields;
    return seek_section(&crate, "TOKENS") && read_tokens(&crate) &&
           seek_section(&crate, "STRINGS") && read_strings(&crate) &&
           seek_section(&crate, "FIELDS") && read_fields(&crate, &fields) &&
           seek_section(&crate, "PATHS") && read_paths(&crate) && seek_section(&crate, "SPECS") &&
           read_specs(&crate, &fields);
}
