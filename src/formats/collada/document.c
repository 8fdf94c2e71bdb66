/* Looks up elements by id and sid, and bounds the expansion of references. */
#include "formats/collada/reader.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_KEY_SIZE = 1024 };

kiln_place kiln_dae_place(const dae_reader *dae, const xml_element *element)
{
    return kiln_in_text(dae->xml.name, dae->xml.source, element->start);
}

/* Builds a key for the table of duplicate ids. */
static kiln_span qualify(char key[MAX_KEY_SIZE], kiln_span qualifier, kiln_span id)
{
    size_t front = qualifier.size < MAX_KEY_SIZE / 4 ? qualifier.size : MAX_KEY_SIZE / 4;
    size_t back = id.size < MAX_KEY_SIZE - front ? id.size : MAX_KEY_SIZE - front;
    memcpy(key, qualifier.data, front);
    memcpy(key + front, id.data, back);
    return (kiln_span){key, front + back};
}

static bool is_empty(const xml_element *element)
{
    return !element->first_child && !element->text.size;
}

/* The first non-empty element with a key wins. Returns false without memory. */
static bool claim(dae_reader *dae, uint32_t *slot, bool *was_taken)
{
    *was_taken = slot && *slot != KILN_NONE;
    if (slot && (!*was_taken || is_empty(dae->identified.items[*slot]))) {
        *slot = (uint32_t)dae->identified.count - 1;
    }
    return slot != NULL;
}

static bool index_element(dae_reader *dae, xml_element *element, kiln_span id)
{
    bool is_taken = false;
    if (!KILN_APPEND(dae->scratch, &dae->identified, element) ||
        !claim(dae, kiln_table_at(dae->scratch, &dae->by_id, id), &is_taken)) {
        return false;
    }
    uintptr_t parent = (uintptr_t)element->parent;
    const kiln_span qualifiers[] = {KILN_KEY_OF(parent), kiln_span_of(element->name)};
    for (size_t i = 0; is_taken && i < KILN_COUNT_OF(qualifiers); i++) {
        char key[MAX_KEY_SIZE];
        if (!claim(dae,
                   kiln_table_at_copy(dae->scratch, &dae->duplicate_ids,
                                      qualify(key, qualifiers[i], id)),
                   &(bool){false})) {
            return false;
        }
    }
    return true;
}

bool kiln_dae_index(dae_reader *dae)
{
    for (xml_element *element = dae->xml.root; element;
         element = kiln_xml_walk(element, dae->xml.root)) {
        const char *id = kiln_xml_attribute(element, "id");
        if (*id && !index_element(dae, element, kiln_span_of(id))) {
            return false;
        }
    }
    return true;
}

static xml_element *candidate(const dae_reader *dae, const kiln_table *table, kiln_span key,
                              const char *name)
{
    uint32_t index = kiln_table_get(table, key);
    xml_element *element = index == KILN_NONE ? NULL : dae->identified.items[index];
    return !name || kiln_xml_is(element, name) ? element : NULL;
}

static xml_element *find_id(const dae_reader *dae, kiln_span id, const char *name,
                            const xml_element *scope)
{
    xml_element *found = candidate(dae, &dae->by_id, id, name);
    char key[MAX_KEY_SIZE];
    if (dae->duplicate_ids.count && scope && !(found && found->parent == scope)) {
        uintptr_t parent = (uintptr_t)scope;
        xml_element *local =
            candidate(dae, &dae->duplicate_ids, qualify(key, KILN_KEY_OF(parent), id), name);
        found = local ? local : found;
    }
    if (found || !name) {
        return found;
    }
    return candidate(dae, &dae->duplicate_ids, qualify(key, kiln_span_of(name), id), name);
}

xml_element *kiln_dae_find(dae_reader *dae, kiln_span url, const char *name,
                           const xml_element *scope)
{
    url = kiln_span_from(url, kiln_span_starts(url, "#"));
    xml_element *found = find_id(dae, url, name, scope);
    if (!found && kiln_span_find(url, "%")) {
        const char *decoded = kiln_percent_decode(dae->scratch, url);
        found = decoded ? find_id(dae, kiln_span_of(decoded), name, scope) : NULL;
        if (!decoded) {
            kiln_report_no_memory(dae->ctx->name, dae->ctx->limits.memory, &dae->ctx->error);
        }
    }
    return found;
}

xml_element *kiln_dae_resolve(dae_reader *dae, const xml_element *from, const char *attribute,
                              const char *name)
{
    const char *url = kiln_xml_attribute(from, attribute);
    xml_element *found = kiln_dae_find(dae, kiln_span_of(url), name, NULL);
    if (!found) {
        kiln_warn_about(
            dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, from), url, 1,
            "<%.50s> refers to \"%.200s\", but the file has no such <%s>; it is left out",
            from->name, url, name);
    }
    return found;
}

static int compare_sids(const xml_element *element, kiln_span sid, const xml_element *parent)
{
    const char *own = kiln_xml_attribute(element, "sid");
    int order = strncmp(own, sid.data, sid.size);
    order = order ? order : own[sid.size] != '\0';
    return order ? order
                 : (element->parent->offset > parent->offset) -
                       (element->parent->offset < parent->offset);
}

static int by_sid(const void *left, const void *right)
{
    const xml_element *a = *(xml_element *const *)left;
    const xml_element *b = *(xml_element *const *)right;
    int order = compare_sids(a, kiln_span_of(kiln_xml_attribute(b, "sid")), b->parent);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

bool kiln_dae_index_sids(dae_reader *dae)
{
    for (xml_element *element = dae->xml.root->first_child; element;
         element = kiln_xml_walk(element, dae->xml.root)) {
        if (*kiln_xml_attribute(element, "sid") &&
            !KILN_APPEND(dae->scratch, &dae->scoped, element)) {
            return false;
        }
    }
    if (dae->scoped.count) {
        qsort(dae->scoped.items, dae->scoped.count, sizeof(xml_element *), by_sid);
    }
    return true;
}

xml_element *kiln_dae_find_sid(const dae_reader *dae, const xml_element *top, kiln_span sid)
{
    size_t low = 0;
    for (size_t high = dae->scoped.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        bool is_earlier = compare_sids(dae->scoped.items[middle], sid, top) < 0;
        low = is_earlier ? middle + 1 : low;
        high = is_earlier ? high : middle;
    }
    xml_element *found = low < dae->scoped.count ? dae->scoped.items[low] : NULL;
    bool is_below = found && found->parent->offset - top->offset < top->size;
    return is_below && compare_sids(found, sid, found->parent) == 0 ? found : NULL;
}

bool kiln_dae_charge(dae_reader *dae, const xml_element *user, double cost)
{
    dae->expansion = fmin(dae->expansion + cost, 1e18);
    return kiln_check_expansion(dae->ctx, kiln_dae_place(dae, user),
                                "the instances, references and curves", (uint64_t)dae->expansion,
                                dae->reader->bytes.size);
}

const char *kiln_dae_name(const xml_element *element)
{
    const char *name = kiln_xml_attribute(element, "name");
    name = *name ? name : kiln_xml_attribute(element, "id");
    return *name ? name : kiln_xml_attribute(element, "sid");
}

void *kiln_dae_alloc_cache(dae_reader *dae, xml_element *element, size_t size)
{
    return element->cache = kiln_alloc_zeroed(dae->scratch, 1, size);
}
