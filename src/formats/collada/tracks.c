/* Samples the channels of one node, or of one morph's weights, into tracks. */
#include "base/maths.h"
#include "formats/collada/reader.h"

/* For kiln_dae_charge(). Each key is charged up front, which covers some evaluation units. */
enum { TRACKS_COST = 512, KEY_COST = 32, UNITS_PER_KEY = 128, UNIT_COST = 32 };

/* An evaluation takes a unit per channel, transform op and morph target, plus these for the
 * sampler. */
enum { SAMPLER_UNITS = 8 };

typedef struct channel_sampler {
    dae_reader *dae;
    dae_channel *const *channels;
    size_t count;
    dae_key_times key_times;
    dae_transform_op *ops; /* a mutable copy of the node's */
    const dae_morph *morph;
    double signs[3];
    bool is_sheared;
    size_t prepaid_units;
    bool is_over_limit;
} channel_sampler;

const dae_indices *kiln_dae_animated_nodes(const dae_channel *channel)
{
    static const dae_indices none = {0};
    if (channel->node) {
        return &channel->node->instances;
    }
    return channel->morph->cache ? &((const dae_morph *)channel->morph->cache)->nodes : &none;
}

static bool animates_matrix(const dae_channel *channel)
{
    return channel->node && channel->curve.values.width == 16;
}

/* Two keys can describe thousands of revolutions. Once over the limit, the evaluation returns a
 * constant, which ends the sampling. */
static bool charge_evaluation(channel_sampler *sampler, size_t unit_count)
{
    size_t cost = SAMPLER_UNITS + sampler->count + unit_count;
    size_t paid = cost < sampler->prepaid_units ? cost : sampler->prepaid_units;
    sampler->prepaid_units -= paid;
    sampler->is_over_limit = !kiln_dae_charge(sampler->dae, sampler->channels[0]->element,
                                              (double)(cost - paid) * UNIT_COST);
    return !sampler->is_over_limit;
}

static void evaluate_node(void *source, double time, bool before, double *values)
{
    channel_sampler *sampler = source;
    size_t op_count = sampler->channels[0]->node->ops.count;
    kiln_transform transform = kiln_transform_identity();
    if (!charge_evaluation(sampler, op_count)) {
        kiln_transform_to_row(&transform, values);
        return;
    }
    for (size_t i = 0; i < sampler->count; i++) {
        const dae_channel *channel = sampler->channels[i];
        kiln_dae_evaluate(&channel->curve, time, before, animates_matrix(channel),
                          sampler->ops[channel->op].values + channel->first);
    }
    kiln_matrix matrix;
    sampler->is_sheared |= !kiln_dae_compose(sampler->ops, op_count, &transform, &matrix);
    if (sampler->ops[sampler->channels[0]->op].kind == DAE_MATRIX) {
        kiln_transform_match_signs(&transform, sampler->signs);
    }
    kiln_transform_to_row(&transform, values);
}

static void evaluate_morph(void *source, double time, bool before, double *values)
{
    channel_sampler *sampler = source;
    size_t count = sampler->morph->targets.count;
    for (size_t i = 0; i < count; i++) {
        values[i] = sampler->morph->targets.items[i].weight;
    }
    if (!charge_evaluation(sampler, count)) {
        return;
    }
    for (size_t i = 0; i < sampler->count; i++) {
        const dae_channel *channel = sampler->channels[i];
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

bool kiln_dae_charge_channel(dae_reader *dae, const dae_channel *channel, kiln_clip_span span)
{
    key_range keys = keys_in(&channel->curve, span);
    double cost = TRACKS_COST + (double)(keys.end - keys.first) * KEY_COST;
    size_t copies = channel->property ? 1 : kiln_dae_animated_nodes(channel)->count;
    return kiln_dae_charge(dae, channel->element, cost * (double)copies);
}

bool kiln_dae_list_key_times(kiln_arena *arena, const dae_channel *channel, kiln_clip_span span,
                             dae_key_times *out)
{
    /* Between matrix keys, interpolating the decomposed transform is already the best result. */
    const dae_node *node = channel->node;
    bool is_matrix = node && node->ops.count == 1 && node->ops.items[0].kind == DAE_MATRIX;
    const dae_curve *curve = &channel->curve;
    key_range keys = keys_in(curve, span);
    for (size_t key = keys.first; key < keys.end; key++) {
        const float *time = curve->times.floats + key * curve->times.stride;
        bool jumps = key && (curve->interpolations[key - 1] == DAE_STEP ||
                             *time == *(time - curve->times.stride));
        bool is_curved = curve->interpolations[key] > DAE_STEP && !animates_matrix(channel);
        if (!KILN_APPEND(arena, out, (kiln_key_time){*time, jumps, !is_matrix || is_curved})) {
            return false;
        }
    }
    return true;
}

bool kiln_dae_add_tracks(dae_reader *dae, kiln_clip_span span, dae_channel *const *channels,
                         size_t count)
{
    const dae_node *node = channels[0]->node;
    const dae_indices *nodes = kiln_dae_animated_nodes(channels[0]);
    if (!nodes->count) {
        return true;
    }
    const kiln_node *scene_node = &dae->scene->nodes[nodes->items[0]];
    kiln_arena arena = {.budget = dae->scratch->budget};
    channel_sampler sampler = {.dae = dae, .channels = channels, .count = count};
    bool ok = true;
    if (node) {
        sampler.ops = kiln_duplicate(&arena, node->ops.items, node->ops.count, sizeof *sampler.ops);
        memcpy(sampler.signs, scene_node->transform.scale, sizeof sampler.signs);
        ok = sampler.ops != NULL;
    } else {
        sampler.morph = channels[0]->morph->cache;
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = kiln_dae_list_key_times(&arena, channels[i], span, &sampler.key_times);
    }
    kiln_motion motion = {
        .is_morph = !node,
        .keeps_constant_keys = true,
        .evaluate = node ? evaluate_node : evaluate_morph,
        .source = &sampler,
        .key_times = sampler.key_times.items,
        .key_time_count = sampler.key_times.count,
    };
    for (size_t i = 0; ok && i < nodes->count; i++) {
        motion.node = nodes->items[i];
        sampler.prepaid_units = sampler.key_times.count * UNITS_PER_KEY;
        ok = kiln_add_motion(dae->ctx, dae->scene, span, &motion) && !sampler.is_over_limit;
    }
    kiln_warn_about(
        dae->ctx, KILN_WARNING_APPROXIMATED, kiln_dae_place(dae, channels[0]->element), NULL,
        sampler.is_sheared,
        "the moving node \"%.200s\" is sheared, and gets the nearest rotation and scale",
        scene_node->name);
    kiln_arena_free(&arena);
    return ok;
}
