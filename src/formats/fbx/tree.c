#include "formats/fbx/tree.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_UNINDEXED = 24 };

typedef struct index_entry {
    kiln_span key;
    ptrdiff_t rank; /* among equal keys */
    fbx_record *record;
} index_entry;

typedef struct fbx_index {
    KILN_LIST(index_entry) entries; /* sorted */
} fbx_index;

kiln_place kiln_fbx_place(const fbx_tree *tree, const fbx_record *record)
{
    if (!record || !record->name.data) {
        return kiln_in_file(tree->ctx->name);
    }
    return (tree->is_binary ? kiln_in_bytes : kiln_in_text)(tree->ctx->name, tree->source,
                                                            record->name.data);
}

bool kiln_fbx_check_depth(const fbx_tree *tree, const fbx_record *parent, uint32_t depth)
{
    uint32_t limit = tree->ctx->limits.depth;
    return depth <= limit || kiln_fail(tree->ctx, KILN_ERROR_LIMIT, kiln_fbx_place(tree, parent),
                                       "records are nested past the depth limit of %u", limit);
}

static int compare_keys(kiln_span a, kiln_span b)
{
    return a.size == b.size ? memcmp(a.data, b.data, a.size)
                            : (a.size > b.size) - (a.size < b.size);
}

static int compare_entries(const void *left, const void *right)
{
    const index_entry *a = left;
    const index_entry *b = right;
    int order = compare_keys(a->key, b->key);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Properties are indexed by label, and other records by name. "Objects" is only ever iterated. */
bool kiln_fbx_index_children(const fbx_tree *tree, fbx_record *parent)
{
    if (!parent->first_child || kiln_span_is(parent->name, "Objects") ||
        kiln_fbx_child_count(parent) <= MAX_UNINDEXED) {
        return true;
    }
    kiln_arena *scratch = &tree->ctx->scratch;
    bool has_properties = kiln_is_among(parent->name, "Properties70 Properties60");
    fbx_index index = {0};
    const fbx_record *previous = NULL;
    for (fbx_record *child = parent->first_child; child; previous = child, child = child->next) {
        ptrdiff_t rank = (ptrdiff_t)index.entries.count;
        index_entry entry = has_properties
                                ? (index_entry){kiln_fbx_label(tree, child), -rank, child}
                                : (index_entry){child->name, rank, child};
        bool repeats = !has_properties && previous && kiln_span_equal(previous->name, child->name);
        if (!repeats && !KILN_APPEND(scratch, &index.entries, entry)) {
            return false;
        }
    }
    qsort(index.entries.items, index.entries.count, sizeof(index_entry), compare_entries);
    parent->index = kiln_duplicate(scratch, &index, 1, sizeof index);
    return parent->index != NULL;
}

static fbx_record *look_up(const fbx_index *index, kiln_span key)
{
    size_t low = 0;
    for (size_t high = index->entries.count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_keys(index->entries.items[middle].key, key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const index_entry *entry = &index->entries.items[low];
    return kiln_span_equal(entry->key, key) ? entry->record : NULL;
}

const fbx_record *kiln_fbx_listed_property(const fbx_tree *tree, const fbx_record *list,
                                           kiln_span name)
{
    if (list && list->index) {
        return look_up(list->index, name);
    }
    const fbx_record *found = NULL;
    for (const fbx_record *each = list ? list->first_child : NULL; each; each = each->next) {
        found = kiln_span_equal(kiln_fbx_label(tree, each), name) ? each : found;
    }
    return found;
}

static fbx_record *first_named(fbx_record *record, kiln_span name)
{
    while (record && !kiln_span_equal(record->name, name)) {
        record = record->next;
    }
    return record;
}

fbx_record *kiln_fbx_child_named(const fbx_record *record, kiln_span name)
{
    if (!record) {
        return NULL;
    }
    return record->index ? look_up(record->index, name) : first_named(record->first_child, name);
}

fbx_record *kiln_fbx_next(const fbx_record *record)
{
    return record ? first_named(record->next, record->name) : NULL;
}

fbx_record *kiln_fbx_skip(const fbx_record *record, const fbx_record *top)
{
    while (record != top && !record->next) {
        record = record->parent;
    }
    return record == top ? NULL : record->next;
}

size_t kiln_fbx_child_count(const fbx_record *record)
{
    size_t count = 0;
    for (const fbx_record *each = record ? record->first_child : NULL; each; each = each->next) {
        count++;
    }
    return count;
}

kiln_span kiln_fbx_values(const fbx_record *record)
{
    return record ? record->values : kiln_span_of("");
}

bool kiln_fbx_take(const fbx_tree *tree, kiln_span *rest, fbx_value *out)
{
    return tree->is_binary ? kiln_fbx_take_binary(tree, rest, out) : kiln_fbx_take_ascii(rest, out);
}

kiln_span kiln_fbx_take_text(const fbx_tree *tree, kiln_span *rest)
{
    fbx_value value;
    return kiln_fbx_take(tree, rest, &value) && value.kind == FBX_TEXT ? value.text
                                                                       : kiln_span_of("");
}

kiln_span kiln_fbx_label(const fbx_tree *tree, const fbx_record *record)
{
    kiln_span rest = kiln_fbx_values(record);
    return kiln_fbx_take_text(tree, &rest);
}

kiln_span kiln_fbx_text(const fbx_tree *tree, const fbx_record *record, const char *child)
{
    return kiln_fbx_label(tree, kiln_fbx_child(record, child));
}

double kiln_fbx_number(const fbx_tree *tree, const fbx_record *record, const char *child,
                       double fallback)
{
    kiln_span rest = kiln_fbx_values(kiln_fbx_child(record, child));
    fbx_value value;
    bool is_number =
        kiln_fbx_take(tree, &rest, &value) && value.kind != FBX_TEXT && value.kind != FBX_ARRAY;
    return is_number && isfinite(value.number) ? value.number : fallback;
}
