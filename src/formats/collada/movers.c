/* The channels that move one node, or one morph's weights, become tracks. */
#include "base/maths.h"
#include "formats/collada/reader.h"

/* For kiln_dae_expand(). A key is weighed beforehand, and pays for some evaluations. */
enum { TRACKS_WEIGHT = 512, KEY_WEIGHT = 32, PARTS_PER_KEY = 128, PART_WEIGHT = 32 };

/* An evaluation has a part for each channel, step and morph target, and these for the sampler. */
enum { SAMPLER_PARTS = 8 };

typedef struct mover {
    dae_reader *dae;
    dae_channel *const *channels;
    size_t count;
    KILN_LIST(kiln_key_time) key_times;
    dae_step *steps; /* a copy to write to */
    const dae_morph *morph;
    double signs[3];
    bool is_sheared;
    size_t paid_parts;
    bool is_refused;
} mover;

const dae_indices *kiln_dae_moved_nodes(const dae_channel *channel)
{
    static const dae_indices none = {0};
    if (channel->node) {
        return &channel->node->instances;
    }
    return channel->morph->memo ? &((const dae_morph *)channel->morph->memo)->nodes : &none;
}

static bool moves_matrix(const dae_channel *channel)
{
    return channel->node && channel->curve.values.width == 16;
}

/* Two keys can ask for thousands of turns. Once refused, the motion stands still, which ends the
 * sampling. */
static bool may_evaluate(mover *m, size_t part_count)
{
    size_t cost = SAMPLER_PARTS + m->count + part_count;
    size_t paid = cost < m->paid_parts ? cost : m->paid_parts;
    m->paid_parts -= paid;
    m->is_refused =
        !kiln_dae_expand(m->dae, m->channels[0]->element, (double)(cost - paid) * PART_WEIGHT);
    return !m->is_refused;
}

static void evaluate_node(void *source, double time, bool before, double *values)
{
    mover *m = source;
    size_t step_count = m->channels[0]->node->steps.count;
    kiln_transform transform = kiln_transform_identity();
    if (!may_evaluate(m, step_count)) {
        kiln_transform_to_row(&transform, values);
        return;
    }
    for (size_t i = 0; i < m->count; i++) {
        const dae_channel *channel = m->channels[i];
        kiln_dae_evaluate(&channel->curve, time, before, moves_matrix(channel),
                          m->steps[channel->step].values + channel->first);
    }
    kiln_matrix matrix;
    m->is_sheared |= !kiln_dae_compose(m->steps, step_count, &transform, &matrix);
    if (m->steps[m->channels[0]->step].kind == DAE_MATRIX) {
        kiln_transform_match_signs(&transform, m->signs);
    }
    kiln_transform_to_row(&transform, values);
}

static void evaluate_morph(void *source, double time, bool before, double *values)
{
    mover *m = source;
    size_t count = m->morph->targets.count;
    for (size_t i = 0; i < count; i++) {
        values[i] = m->morph->targets.items[i].weight;
    }
    if (!may_evaluate(m, count)) {
        return;
    }
    for (size_t i = 0; i < m->count; i++) {
        const dae_channel *channel = m->channels[i];
        kiln_dae_evaluate(&channel->curve, time, before, false, values + channel->first);
    }
}

typedef struct key_range {
    size_t first, end;
} key_range;

/* Clips often share one long timeline, so each takes only the keys in and beside its span. */
static key_range keys_in(const dae_curve *curve, kiln_clip_span span)
{
    const double margin = 1e-4;
    size_t last = kiln_dae_find_key(curve, span.end + margin, false);
    return (key_range){kiln_dae_find_key(curve, span.start - margin, true),
                       last + 1 + (last + 1 < curve->times.count)};
}

bool kiln_dae_weigh_channel(dae_reader *dae, const dae_channel *channel, kiln_clip_span span)
{
    key_range keys = keys_in(&channel->curve, span);
    double weight = TRACKS_WEIGHT + (double)(keys.end - keys.first) * KEY_WEIGHT;
    return kiln_dae_expand(dae, channel->element,
                           weight * (double)kiln_dae_moved_nodes(channel)->count);
}

static bool list_moments(kiln_arena *arena, mover *m, const dae_channel *channel,
                         kiln_clip_span span)
{
    /* Between a matrix's keys, a track that turns it whole is better than its numbers mixed. */
    const dae_node *node = channel->node;
    bool is_matrix = node && node->steps.count == 1 && node->steps.items[0].kind == DAE_MATRIX;
    const dae_curve *curve = &channel->curve;
    key_range keys = keys_in(curve, span);
    for (size_t key = keys.first; key < keys.end; key++) {
        const float *time = curve->times.floats + key * curve->times.stride;
        bool jumps = key && (curve->interpolations[key - 1] == DAE_STEP ||
                             *time == *(time - curve->times.stride));
        bool is_curved = curve->interpolations[key] > DAE_STEP && !moves_matrix(channel);
        if (!KILN_APPEND(arena, &m->key_times,
                         (kiln_key_time){*time, jumps, !is_matrix || is_curved})) {
            return false;
        }
    }
    return true;
}

bool kiln_dae_add_tracks(dae_reader *dae, kiln_clip_span span, dae_channel *const *channels,
                         size_t count)
{
    const dae_node *node = channels[0]->node;
    const dae_indices *nodes = kiln_dae_moved_nodes(channels[0]);
    if (!nodes->count) {
        return true;
    }
    const kiln_node *placed = &dae->scene->nodes[nodes->items[0]];
    kiln_arena arena = {.budget = dae->scratch->budget};
    mover m = {.dae = dae, .channels = channels, .count = count};
    bool ok = true;
    if (node) {
        m.steps = kiln_duplicate(&arena, node->steps.items, node->steps.count, sizeof *m.steps);
        memcpy(m.signs, placed->transform.scale, sizeof m.signs);
        ok = m.steps != NULL;
    } else {
        m.morph = channels[0]->morph->memo;
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = list_moments(&arena, &m, channels[i], span);
    }
    kiln_motion motion = {
        .is_morph = !node,
        .keeps_still_keys = true,
        .evaluate = node ? evaluate_node : evaluate_morph,
        .source = &m,
        .key_times = m.key_times.items,
        .key_time_count = m.key_times.count,
    };
    for (size_t i = 0; ok && i < nodes->count; i++) {
        motion.node = nodes->items[i];
        m.paid_parts = m.key_times.count * PARTS_PER_KEY;
        ok = kiln_add_motion(dae->ctx, dae->scene, span, &motion) && !m.is_refused;
    }
    kiln_warn_about(
        dae->ctx, KILN_WARNING_APPROXIMATED, kiln_dae_place(dae, channels[0]->element), NULL,
        m.is_sheared,
        "the moving node \"%.200s\" is sheared, and gets the nearest rotation and scale",
        placed->name);
    kiln_arena_free(&arena);
    return ok;
}
