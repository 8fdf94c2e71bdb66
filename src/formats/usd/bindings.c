/* Which material is bound to a prim: directly or through a collection, there or on an ancestor. */
#include "formats/usd/stage.h"

static const char COLLECTION_BINDING[] = "material:binding:collection:";

/* The depth of the deepest of a collection's included or excluded paths that holds `path`; or -1.
 */
static int64_t nearest_rule(usd_stage *stage, const usd_prim *owner, const char *collection,
                            const char *rule, const usd_path *path)
{
    const char *name = kiln_format_text(&stage->temporary, "%s:%s", collection, rule);
    stage->failed |= !name;
    usd_path_list paths =
        name ? kiln_usd_targets(stage, owner, name, USD_TARGETS) : (usd_path_list){0};
    for (; path && kiln_usd_charge(stage, paths.count / 16); path = path->parent) {
        for (size_t i = 0; i < paths.count; i++) {
            if (paths.items[i] == path) {
                return path->depth;
            }
        }
    }
    return -1;
}

static bool is_in_collection(usd_stage *stage, const usd_path *collection, const usd_path *path)
{
    const usd_prim *owner = kiln_usd_prim_at(stage, collection->parent);
    return owner && nearest_rule(stage, owner, collection->name, "includes", path) >
                        nearest_rule(stage, owner, collection->name, "excludes", path);
}

/* A prim's collection bindings come before its direct one. `*name` receives the one that applies.
 */
static const usd_path *own_binding(usd_stage *stage, const usd_prim *prim, const usd_path *path,
                                   bool has_collections, const char **name)
{
    usd_path_list bindings = {0};
    if (has_collections) {
        bindings = kiln_usd_properties(stage, prim, COLLECTION_BINDING);
    }
    for (size_t i = 0; i < bindings.count; i++) {
        usd_path_list pair = kiln_usd_targets(stage, prim, bindings.items[i]->name, USD_TARGETS);
        if (pair.count == 2 && pair.items[0] && is_in_collection(stage, pair.items[0], path)) {
            *name = bindings.items[i]->name;
            return pair.items[1];
        }
    }
    usd_path_list targets = kiln_usd_targets(stage, prim, *name, USD_TARGETS);
    return targets.count ? targets.items[0] : NULL;
}

/* The nearest binding wins, unless one above it is marked as stronger. */
static const usd_path *binding_for(usd_stage *stage, const usd_prim *bound, const char *purpose,
                                   bool has_collections)
{
    const usd_path *found = NULL;
    for (const usd_prim *prim = bound; prim && kiln_usd_charge(stage, 1); prim = prim->parent) {
        const char *name = purpose;
        const usd_path *own = own_binding(stage, prim, bound->path, has_collections, &name);
        const usd_value *strength =
            own ? kiln_usd_metadata(stage, prim, name, USD_BINDING_STRENGTH) : NULL;
        if (!found || strcmp(kiln_usd_text_of(strength, ""), "strongerThanDescendants") == 0) {
            found = own;
        }
    }
    return found;
}

const usd_path *kiln_usd_find_binding(usd_stage *stage, const usd_prim *prim)
{
    static const char *const purposes[] = {"material:binding:preview", "material:binding",
                                           "material:binding:full"};
    const usd_path *path = NULL;
    for (size_t i = 0; !path && i < KILN_COUNT_OF(purposes); i++) {
        bool is_general = i == 1;
        if (is_general || kiln_usd_find_token(&stage->pool, purposes[i])) {
            path = binding_for(stage, prim, purposes[i], is_general);
        }
    }
    return path;
}
