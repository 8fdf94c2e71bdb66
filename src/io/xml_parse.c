/* Builds the tree with expat. Number lists, which are nearly all of a large model, bypass expat:
 * they stay in the source until the reader parses them on all cores. */
#include "base/buffer.h"
#include "base/encoding.h"
#include "io/xml.h"

#include <expat.h>

/* Expat 2.9 deprecates these two functions in favour of 64-bit versions. */
#if XML_MAJOR_VERSION > 2 || XML_MINOR_VERSION >= 9
#define current_byte_index XML_GetCurrentByteIndex64
#define current_byte_count XML_GetCurrentByteCount64
#else
#define current_byte_index XML_GetCurrentByteIndex
#define current_byte_count XML_GetCurrentByteCount
#endif

enum { FEED_SIZE = 1 << 20, SEARCH_SIZE = 1 << 15, MIN_SKIPPED_SIZE = 256 };

/* Attribute lookup is linear. COLLADA's elements have at most nine. */
enum { MAX_ATTRIBUTES = 64 };

enum { TAG_SIZE = 32 }; /* beside its name and attributes */

typedef struct tree_builder {
    kiln_context *ctx;
    xml_document *document;
    XML_Parser expat;
    const char *fed;     /* the source up to here has been fed or skipped */
    size_t skipped;      /* bytes */
    const char *tag_end; /* of the newest start tag */
    size_t size;         /* so far */
    xml_element *open;
    xml_element *closed; /* the open element's newest child */
    uint32_t depth;
    kiln_buffer text;
    bool failed;
} tree_builder;

static const char *current_byte(const tree_builder *tree)
{
    kiln_span source = tree->document->source;
    int64_t index = current_byte_index(tree->expat);
    size_t offset = (index > 0 ? (size_t)index : 0) + tree->skipped;
    return source.data + (offset < source.size ? offset : source.size);
}

static kiln_place current_place(const tree_builder *tree)
{
    return kiln_in_text(tree->document->name, tree->document->source, current_byte(tree));
}

static void stop_parsing(tree_builder *tree)
{
    tree->failed = true;
    XML_StopParser(tree->expat, XML_FALSE);
}

/* One allocation holds the element, its list of attributes and all their text. */
static xml_element *copy_element(tree_builder *tree, const char *name, const char **attributes)
{
    size_t count = 0;
    size_t text_size = strlen(name) + 1;
    for (; attributes[count]; count++) {
        text_size += strlen(attributes[count]) + 1;
    }
    if (count / 2 > MAX_ATTRIBUTES) {
        kiln_set_error(tree->ctx, KILN_ERROR_MALFORMED, current_place(tree),
                       "<%.50s> has %zu attributes, but at most %d are read", name, count / 2,
                       MAX_ATTRIBUTES);
        return NULL;
    }
    xml_element *element = kiln_alloc(
        &tree->ctx->scratch, sizeof *element + (count + 1) * sizeof *attributes + text_size, 1);
    if (!element) {
        return NULL;
    }
    const char **list = (const char **)(element + 1);
    char *text = (char *)(list + count + 1);
    for (size_t i = 0; i <= count; i++) {
        const char *original = i < count ? attributes[i] : name;
        size_t size = strlen(original) + 1;
        list[i] = memcpy(text, original, size);
        text += size;
    }
    *element = (xml_element){
        .name = list[count], .attributes = list, .text = {"", 0}, .offset = tree->size};
    tree->size += TAG_SIZE + text_size;
    list[count] = NULL;
    return element;
}

static void open_element(void *user, const char *name, const char **attributes)
{
    tree_builder *tree = user;
    const char *colon = strchr(name, ':');
    xml_element *element = copy_element(tree, colon ? colon + 1 : name, attributes);
    if (++tree->depth > tree->ctx->limits.depth) {
        kiln_set_error(tree->ctx, KILN_ERROR_LIMIT, current_place(tree),
                       "elements are nested past the depth limit of %u", tree->ctx->limits.depth);
        element = NULL;
    }
    if (!element) {
        stop_parsing(tree);
        return;
    }
    element->start = current_byte(tree);
    element->parent = tree->open;
    if (tree->closed) {
        tree->closed->next = element;
    } else {
        *(tree->open ? &tree->open->first_child : &tree->document->root) = element;
    }
    tree->open = element;
    tree->closed = NULL;
    tree->tag_end = element->start + current_byte_count(tree->expat);
    tree->text.bytes.count = 0;
}

static void take_text(void *user, const char *text, int size)
{
    tree_builder *tree = user;
    xml_element *element = tree->open;
    if (!tree->failed && !element->first_child) {
        kiln_put_bytes(&tree->text, element->text.data, element->text.size);
        element->text.size = 0;
        kiln_put_bytes(&tree->text, text, (size_t)size);
    }
}

static void close_element(void *user, const char *name)
{
    (void)name;
    tree_builder *tree = user;
    xml_element *element = tree->open;
    if (tree->failed) {
        return;
    }
    if (tree->text.bytes.count) {
        element->text.data = kiln_span_copy(&tree->ctx->scratch, kiln_buffer_span(&tree->text));
        element->text.size = tree->text.bytes.count;
    }
    tree->text.bytes.count = 0;
    tree->size += element->text.size;
    element->size = tree->size - element->offset;
    tree->closed = element;
    tree->open = element->parent;
    tree->tag_end = NULL;
    tree->depth--;
    if (!element->text.data || tree->text.failed) {
        stop_parsing(tree);
    }
}

static void skip_entity(void *user, const char *name, int is_parameter)
{
    (void)is_parameter;
    tree_builder *tree = user;
    kiln_warn(tree->ctx, KILN_WARNING_DROPPED, current_place(tree),
              "the entity \"%.200s\" lies outside the file, and is left out", name);
}

static int skip_external_entity(XML_Parser expat, const char *context, const char *base,
                                const char *system_id, const char *public_id)
{
    (void)context;
    (void)base;
    (void)public_id;
    skip_entity(XML_GetUserData(expat), system_id, false);
    return XML_STATUS_OK;
}

/* A default value would be copied into any number of elements. */
static void refuse_attribute_list(void *user, const char *element, const char *name,
                                  const char *type, const char *value, int is_required)
{
    (void)name;
    (void)type;
    (void)value;
    (void)is_required;
    tree_builder *tree = user;
    kiln_set_error(tree->ctx, KILN_ERROR_UNSUPPORTED, current_place(tree),
                   "<!ATTLIST %.50s> has no use in COLLADA, and is not read; remove it", element);
    stop_parsing(tree);
}

static bool is_complete(const tree_builder *tree)
{
    return tree->document->root && !tree->open && !tree->failed;
}

static bool feed(tree_builder *tree, const char *end)
{
    while (tree->fed < end) {
        int size = end - tree->fed < FEED_SIZE ? (int)(end - tree->fed) : FEED_SIZE;
        tree->fed += size;
        if (XML_Parse(tree->expat, tree->fed - size, size, XML_FALSE) != XML_STATUS_OK) {
            return false;
        }
        kiln_span source = tree->document->source;
        if (!kiln_report_progress(tree->ctx, "parsing",
                                  (double)(tree->fed - source.data) / (double)source.size)) {
            tree->failed = true;
            return false;
        }
    }
    return true;
}

/* Returns the next '<', or the end. Sets `*has_entity` if the text before it is long and has an
 * '&'. */
static const char *next_markup(const char *at, const char *end, bool *has_entity)
{
    const char *found = NULL;
    for (const char *start = at; !found && at < end;) {
        size_t size = end - at < SEARCH_SIZE ? (size_t)(end - at) : SEARCH_SIZE;
        found = memchr(at, '<', size);
        size = found ? (size_t)(found - at) : size;
        *has_entity |= at + size - start >= MIN_SKIPPED_SIZE && memchr(at, '&', size);
        at += size;
    }
    return at;
}

static bool feed_all(tree_builder *tree)
{
    const char *end = kiln_span_end(tree->document->source);
    for (const char *tag = tree->fed, *next = NULL; tag < end; tag = next) {
        bool has_entity = false;
        next = next_markup(tag + 1, end, &has_entity);
        const char *bracket = next - tag >= MIN_SKIPPED_SIZE && !has_entity
                                  ? memchr(tag, '>', (size_t)(next - tag))
                                  : NULL;
        if (bracket && !feed(tree, bracket + 1)) {
            return false;
        }
        /* Only expat can tell whether that was a start tag, and not part of a comment. */
        if (bracket && tree->tag_end == bracket + 1 &&
            kiln_is_among(kiln_span_of(tree->open->name), "float_array int_array p h v vcount")) {
            tree->open->text = kiln_span_between(tree->fed, next);
            tree->skipped += tree->open->text.size;
            tree->fed = next;
        }
    }
    return feed(tree, end) && XML_Parse(tree->expat, NULL, 0, XML_TRUE) == XML_STATUS_OK;
}

static bool report(const tree_builder *tree, enum XML_Error error)
{
    kiln_span source = tree->document->source;
    bool is_truncated = error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN ||
                        error == XML_ERROR_PARTIAL_CHAR ||
                        error == XML_ERROR_UNCLOSED_CDATA_SECTION;
    if (is_truncated) {
        return kiln_fail(tree->ctx, KILN_ERROR_TRUNCATED,
                         kiln_in_text(tree->document->name, source, kiln_span_end(source)),
                         "the file is cut short: it ends before </%.100s>",
                         tree->open ? tree->open->name : "COLLADA");
    }
    if (error == XML_ERROR_AMPLIFICATION_LIMIT_BREACH) {
        return kiln_fail(tree->ctx, KILN_ERROR_LIMIT, current_place(tree),
                         "XML entities expand past the limit of 100 times the text before them");
    }
    if (!tree->document->root) {
        return kiln_fail(tree->ctx, KILN_ERROR_FORMAT, current_place(tree),
                         "is not XML, so it is no COLLADA model: %s", XML_ErrorString(error));
    }
    if (!tree->open) {
        return kiln_fail(tree->ctx, KILN_ERROR_MALFORMED, current_place(tree),
                         "more XML follows </%.100s>, where the file should end",
                         tree->document->root->name);
    }
    return kiln_fail(tree->ctx, KILN_ERROR_MALFORMED, current_place(tree),
                     "the XML in <%.100s> is broken: %s", tree->open->name, XML_ErrorString(error));
}

/* If `*may_be_legacy` is true, invalid UTF-8 gives no error and leaves it true. Otherwise clears
 * it. */
static bool build_tree(kiln_context *ctx, xml_document *document, bool *may_be_legacy)
{
    tree_builder tree = {
        .ctx = ctx,
        .document = document,
        .expat = XML_ParserCreate("UTF-8"),
        .fed = document->source.data,
        .text = {.arena = &ctx->scratch},
    };
    document->root = NULL;
    bool tries_again = *may_be_legacy;
    *may_be_legacy = false;
    if (!tree.expat) {
        return false;
    }
    while (tree.fed < kiln_span_end(document->source) && kiln_is_space(*tree.fed)) {
        tree.fed++;
        tree.skipped++;
    }
    XML_SetUserData(tree.expat, &tree);
    XML_SetElementHandler(tree.expat, open_element, close_element);
    XML_SetCharacterDataHandler(tree.expat, take_text);
    XML_SetAttlistDeclHandler(tree.expat, refuse_attribute_list);
    XML_SetSkippedEntityHandler(tree.expat, skip_entity);
    XML_SetExternalEntityRefHandler(tree.expat, skip_external_entity);

    /* Some exporters pad the file after its last tag. */
    bool ok = feed_all(&tree) || (is_complete(&tree) && *current_byte(&tree) != '<');
    enum XML_Error error = XML_GetErrorCode(tree.expat);
    if (!ok && !tree.failed && error != XML_ERROR_NO_MEMORY) {
        *may_be_legacy = tries_again && error == XML_ERROR_INVALID_TOKEN && document->root &&
                         !kiln_is_utf8(document->source);
        ok = !*may_be_legacy && report(&tree, error);
    }
    XML_ParserFree(tree.expat);
    KILN_RELEASE_LIST(&ctx->scratch, &tree.text.bytes);
    return ok;
}

static kiln_span declared_encoding(kiln_span text)
{
    kiln_span declaration =
        kiln_span_starts(text, "<?xml") ? kiln_take_until(&text, '>') : kiln_span_of("");
    const char *key = kiln_span_find(declaration, "encoding");
    kiln_span rest =
        kiln_span_between(key ? key : kiln_span_end(declaration), kiln_span_end(declaration));
    kiln_take_until(&rest, '=');
    rest = kiln_span_trim(rest);
    if (!rest.size) {
        return rest;
    }
    char quote = rest.data[0];
    rest = kiln_span_from(rest, 1);
    return kiln_take_until(&rest, quote);
}

bool kiln_xml_parse(kiln_context *ctx, const char *name, kiln_span bytes, xml_document *out)
{
    *out = (xml_document){name, bytes, NULL};
    if (!kiln_decode_text(ctx, name, &out->source)) {
        return false;
    }
    /* Editors change a file's encoding and leave its declaration, so valid UTF-8 is taken as such.
     */
    kiln_span declared = declared_encoding(out->source);
    if (declared.size && !kiln_span_starts_nocase(declared, "utf") && !kiln_is_utf8(out->source)) {
        /* As on the web, text declared as Latin-1 or ASCII is read as Windows-1252. */
        const char *encoding = kiln_is_among(declared, "ISO-8859-1 latin1 US-ASCII ASCII")
                                   ? "WINDOWS-1252"
                                   : kiln_span_copy(&ctx->scratch, declared);
        if (!encoding || !kiln_transcode(ctx, name, encoding, &out->source)) {
            return false;
        }
    }
    bool may_be_legacy = true;
    bool ok = build_tree(ctx, out, &may_be_legacy);
    if (may_be_legacy) {
        may_be_legacy = false;
        kiln_warn_not_utf8(ctx, kiln_in_file(name));
        ok = kiln_transcode(ctx, name, "WINDOWS-1252", &out->source) &&
             build_tree(ctx, out, &may_be_legacy);
    }
    return ok;
}
