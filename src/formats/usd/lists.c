/* List editing: how each layer prepends to, appends to or deletes from the weaker layers' list. */
#include "formats/usd/stage.h"

static bool are_equal(const usd_item *a, const usd_item *b)
{
    return a->path == b->path && a->offset == b->offset && a->scale == b->scale &&
           strcmp(a->text, b->text) == 0;
}

static bool is_removed(const usd_value *edits, const usd_item *item)
{
    for (size_t i = 0; i < edits->count; i++) {
        if (edits->items[i].op != USD_REORDER && are_equal(&edits->items[i], item)) {
            return true;
        }
    }
    return false;
}

static void append_items(const usd_value *edits, const usd_opinion *from, unsigned operations,
                         usd_entries *list)
{
    for (size_t i = 0; i < edits->count; i++) {
        if (operations >> edits->items[i].op & 1) {
            list->items[list->count++] = (usd_entry){edits->items[i], *from};
        }
    }
}

void kiln_usd_apply_list(usd_stage *stage, const usd_opinion *opinion, usd_key key,
                         usd_entries *list)
{
    const usd_value *edits = kiln_usd_field(opinion->spec, key);
    if (!edits || edits->kind != USD_ITEMS) {
        return;
    }
    const usd_entries weaker = edits->is_explicit ? (usd_entries){0} : *list;
    size_t capacity = weaker.count + edits->count;
    *list = (usd_entries){0};
    if (!kiln_usd_charge(stage, ((uint64_t)weaker.count + 1) * (edits->count + 1)) ||
        !(list->items = kiln_alloc(&stage->temporary, capacity, sizeof *list->items))) {
        stage->failed = true;
        return;
    }
    append_items(edits, opinion, 1U << USD_EXPLICIT | 1U << USD_PREPEND, list);
    for (size_t i = 0; i < weaker.count; i++) {
        if (!is_removed(edits, &weaker.items[i].item)) {
            list->items[list->count++] = weaker.items[i];
        }
    }
    append_items(edits, opinion, 1U << USD_ADD | 1U << USD_APPEND, list);
}
