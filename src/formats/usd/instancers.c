/* Point instancers. Each instance becomes a node, below which its prototype is imported. */
#include "formats/usd/importer.h"

static bool hide_ids(usd_instancer *instancer, const usd_value *ids)
{
    for (size_t i = 0; ids && kiln_usd_is_numeric(ids) && i < ids->count; i++) {
        double id = kiln_usd_number(ids, i);
        uint32_t *slot = kiln_table_at_copy(&instancer->importer->ctx->scratch,
                                            &instancer->hidden_ids, KILN_KEY_OF(id));
        if (!slot) {
            return false;
        }
        *slot = 0;
    }
    return true;
}

static bool find_prototypes(usd_instancer *instancer)
{
    usd_stage *stage = &instancer->importer->stage;
    usd_path_list paths = kiln_usd_targets(stage, instancer->prim, "prototypes", USD_TARGETS);
    instancer->prototype_count = paths.count;
    instancer->prototypes = kiln_alloc(&stage->ctx->scratch, paths.count, sizeof(usd_prim *));
    for (size_t i = 0; instancer->prototypes && i < paths.count; i++) {
        instancer->prototypes[i] = kiln_usd_prim_at(stage, paths.items[i]);
    }
    return instancer->prototypes != NULL;
}

usd_instancer *kiln_usd_start_instancer(usd_importer *importer, const usd_prim *prim)
{
    usd_stage *stage = &importer->stage;
    usd_instancer *instancer = kiln_alloc(&importer->ctx->scratch, 1, sizeof *instancer);
    if (!instancer) {
        return NULL;
    }
    *instancer = (usd_instancer){
        importer,
        prim,
        .indices = kiln_usd_static(importer, prim, "protoIndices"),
        .positions = kiln_usd_attribute(stage, prim, "positions"),
        .orientations = kiln_usd_attribute(stage, prim, "orientationsf"),
        .scales = kiln_usd_attribute(stage, prim, "scales"),
        .ids = kiln_usd_static(importer, prim, "ids"),
    };
    if (!instancer->orientations.value) {
        instancer->orientations = kiln_usd_attribute(stage, prim, "orientations");
    }
    if (instancer->indices && instancer->indices->kind == USD_INTS) {
        instancer->count = instancer->indices->count;
    }
    bool ok = find_prototypes(instancer) &&
              hide_ids(instancer, kiln_usd_static(importer, prim, "invisibleIds")) &&
              hide_ids(instancer, kiln_usd_metadata(stage, prim, NULL, USD_INACTIVE_IDS));
    return ok ? instancer : NULL;
}

static kiln_transform transform_at(const usd_instancer *instancer, double time)
{
    kiln_transform transform = kiln_transform_identity();
    kiln_quat rotation = {0, 0, 0, 1};
    kiln_usd_numbers(&instancer->positions, time, instancer->next, 3, transform.translation);
    kiln_usd_quat(&instancer->orientations, time, instancer->next, &rotation);
    kiln_usd_numbers(&instancer->scales, time, instancer->next, 3, transform.scale);
    kiln_quat_store(rotation, transform.rotation);
    return transform;
}

static void evaluate(void *source, double seconds, bool before, double *values)
{
    (void)before;
    const usd_instancer *instancer = source;
    kiln_transform transform = transform_at(instancer, seconds * instancer->importer->rate);
    kiln_transform_to_row(&transform, values);
}

static bool add_node(usd_instancer *instancer, uint32_t parent, uint32_t *node)
{
    usd_importer *importer = instancer->importer;
    const char *name = kiln_format_text(&importer->stage.temporary, "%.100s %zu",
                                        instancer->prim->path->name, instancer->next);
    if (!name || !kiln_append_node(importer->ctx, importer->scene, name, parent, node)) {
        return false;
    }
    importer->scene->nodes[*node].transform = transform_at(instancer, importer->start);
    usd_key_times times = {0};
    return kiln_usd_add_key_times(importer, &instancer->positions, true, &times) &&
           kiln_usd_add_key_times(importer, &instancer->orientations, true, &times) &&
           kiln_usd_add_key_times(importer, &instancer->scales, true, &times) &&
           kiln_usd_add_motion(
               importer, (kiln_motion){*node, .evaluate = evaluate, .source = instancer}, times);
}

bool kiln_usd_add_instance(usd_instancer *instancer, uint32_t parent, usd_prim **prototype,
                           uint32_t *node)
{
    const usd_value *ids = instancer->ids;
    size_t at = instancer->next;
    double id =
        ids && kiln_usd_is_numeric(ids) && at < ids->count ? kiln_usd_number(ids, at) : (double)at;
    size_t index = (size_t)instancer->indices->ints[at];
    *prototype = index < instancer->prototype_count ? instancer->prototypes[index] : NULL;
    kiln_warn_about(instancer->importer->ctx, KILN_WARNING_BROKEN_REFERENCE,
                    kiln_usd_prim_place(instancer->prim), NULL, !*prototype,
                    "an instance of \"%.200s\" has no prototype, and is left out",
                    instancer->prim->path->name);
    if (kiln_table_get(&instancer->hidden_ids, KILN_KEY_OF(id)) != KILN_NONE) {
        *prototype = NULL;
    }
    bool ok = !*prototype || add_node(instancer, parent, node);
    instancer->next++;
    return ok;
}
