/* Moving a track of morph weights to a mesh whose morphs may differ in number and order. */
#include "anim/retarget/merge.h"
#include "scene/store.h"

/* For each morph of `owner`, its match in `among`, or KILN_NONE; NULL without memory. Morphs match
 * by name, or by their order if either has none. */
static const uint32_t *match_morphs(kiln_arena *arena, const kiln_mesh *owner,
                                    const kiln_mesh *among)
{
    kiln_table by_name = {0};
    for (uint32_t i = among->morph_count; i-- > 0;) {
        uint32_t *first = kiln_table_at(arena, &by_name, kiln_span_of(among->morphs[i].name));
        if (!first) {
            return NULL;
        }
        *first = *among->morphs[i].name ? i : KILN_NONE;
    }
    uint32_t *matches = kiln_alloc(arena, owner->morph_count, sizeof *matches);
    for (uint32_t i = 0; matches && i < owner->morph_count; i++) {
        const char *name = owner->morphs[i].name;
        bool is_in_place = i < among->morph_count && (!*name || !*among->morphs[i].name ||
                                                      strcmp(among->morphs[i].name, name) == 0);
        matches[i] = is_in_place ? i : kiln_table_get(&by_name, kiln_span_of(name));
    }
    return matches;
}

static void warn_of_lost_morphs(const kiln_merger *m, const kiln_track *given,
                                const kiln_mesh *from, const uint32_t *matches)
{
    for (size_t i = 0; i < from->morph_count; i++) {
        bool is_used = false;
        for (size_t key = 0; key < given->key_count; key++) {
            is_used = is_used || given->values[key * from->morph_count + i] != 0;
        }
        kiln_warn_about(m->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(m->ctx->name), NULL,
                        is_used && matches[i] == KILN_NONE,
                        "the model has no morph \"%.200s\", so its motion is left out",
                        from->morphs[i].name);
    }
}

bool kiln_retarget_morphs(const kiln_merger *m, kiln_arena *arena, uint32_t clip,
                          const kiln_track *given, uint32_t *stamps, uint32_t stamp)
{
    const kiln_scene *source = m->source.scene;
    kiln_scene *target = m->target.scene;
    bool failed = false;
    kiln_track track = *given;
    track.node = kiln_find_partner(m, given->node, &failed);
    size_t width = kiln_node_morph_count(target, track.node);
    if (!width || stamps[track.node] == stamp) {
        kiln_warn(m->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(m->ctx->name),
                  "the model has no morphs on \"%.200s\", so their motion is left out",
                  source->nodes[given->node].name);
        return !failed;
    }
    stamps[track.node] = stamp;
    const kiln_mesh *from = &source->meshes[source->nodes[given->node].mesh];
    const kiln_mesh *to = &target->meshes[target->nodes[track.node].mesh];
    const uint32_t *targets = match_morphs(arena, from, to);
    const uint32_t *sources = match_morphs(arena, to, from);
    if (!targets || !sources) {
        return false;
    }
    warn_of_lost_morphs(m, given, from, targets);
    track.values = kiln_alloc(arena, track.key_count, width * sizeof(float));
    for (size_t i = 0; track.values && i < width; i++) {
        uint32_t match = sources[i];
        for (size_t key = 0; key < track.key_count; key++) {
            track.values[key * width + i] = match != KILN_NONE
                                                ? given->values[key * from->morph_count + match]
                                                : to->morphs[i].weight;
        }
    }
    return track.values && kiln_append_track(m->ctx, target, clip, &track);
}
