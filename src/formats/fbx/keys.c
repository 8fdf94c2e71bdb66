/* Reads a curve's keys, and computes the tangents that the file does not store. */
#include "base/sizes.h"
#include "formats/fbx/reader.h"

enum {
    KEY_CONSTANT = 0x2,
    KEY_CUBIC = 0x8,
    KEY_CONSTANT_NEXT = 0x100,
    KEY_AUTO = 0x100,
    KEY_TCB = 0x200,
    KEY_USER = 0x400,
    KEY_BROKEN = 0x800,
    KEY_CLAMPED = 0x1000,
    KEY_TIME_INDEPENDENT = 0x2000,
    KEY_NO_OVERSHOOT = 0x4000,
    KEY_WEIGHTED = 0x1000000,
    KEY_NEXT_WEIGHTED = 0x2000000
};

enum { KEY_COST = 16 }; /* for kiln_fbx_charge() */

static const char READING[] = "reading the curves";
static const float DEFAULT_WEIGHT = 1.0F / 3;

/* A "constant next" key steps this long after its time, so that its own value holds at the key. */
static const double STEP_DELAY = 5e-7;

/* A key as stored. In TCB keys the slope fields hold tension and continuity. In automatic keys they
 * bias the slope towards a neighbour, in per cent. */
typedef struct stored_key {
    fbx_key key;
    uint32_t flags;
    float bias;
} stored_key;

typedef KILN_LIST(stored_key) stored_keys;

typedef struct neighbourhood {
    bool has[2];       /* a key before, and one after */
    double slopes[2];  /* of the chords to them */
    double lengths[2]; /* in time */
    double weights[2]; /* of the key's two handles */
} neighbourhood;

static double automatic_slope(const neighbourhood *neighbours, uint32_t flags, double bias)
{
    const double *chords = neighbours->slopes;
    bool is_end = !neighbours->has[0] || !neighbours->has[1];
    bool is_level =
        (neighbours->has[0] && chords[0] == 0) || (neighbours->has[1] && chords[1] == 0);
    if ((flags & KEY_CLAMPED && is_level) || (flags & KEY_NO_OVERSHOOT && is_end)) {
        return 0;
    }
    double share = is_end
                       ? neighbours->has[0]
                       : neighbours->lengths[0] / (neighbours->lengths[0] + neighbours->lengths[1]);
    double slope = chords[0] * share + chords[1] * (1 - share);
    if (!(flags & KEY_TIME_INDEPENDENT)) {
        if (!is_end) {
            slope = (chords[0] + chords[1]) / 2;
            slope += (chords[bias > 0] - slope) * fabs(bias) / 100;
        }
        /* Past 500 per cent, the bias also adds an absolute amount to the slope. */
        double excess = fmax(fabs(bias) / 100 - 5, 0);
        slope += copysign(40 * excess * excess, bias * (is_end ? slope : chords[1] - chords[0]));
    }
    for (size_t side = 0; flags & KEY_NO_OVERSHOOT && side < 2; side++) {
        double steepest =
            neighbours->weights[side] > 0 ? chords[side] / neighbours->weights[side] : 0;
        slope = kiln_clamp(slope, fmin(steepest, 0), fmax(steepest, 0));
    }
    return slope;
}

/* Kochanek and Bartels, "Interpolating splines with local tension, continuity, and bias control".
 */
static double tcb_slope(const neighbourhood *neighbours, const stored_key *stored, double direction)
{
    double continuity = direction * stored->key.slopes[1];
    double factor =
        (1.0 - stored->key.slopes[0]) * (neighbours->has[0] && neighbours->has[1] ? 0.5 : 1);
    return factor * ((1.0 + stored->bias) * (1 + continuity) * neighbours->slopes[0] +
                     (1.0 - stored->bias) * (1 - continuity) * neighbours->slopes[1]);
}

static neighbourhood neighbourhood_of(const stored_keys *keys, size_t index)
{
    neighbourhood neighbours = {0};
    for (size_t side = 0; side < 2; side++) {
        if (side ? index + 1 < keys->count : index > 0) {
            const fbx_key *from = &keys->items[index + side - 1].key;
            const fbx_key *to = &keys->items[index + side].key;
            neighbours.lengths[side] = to->time - from->time;
            neighbours.has[side] = neighbours.lengths[side] > 0;
            neighbours.slopes[side] =
                neighbours.has[side] ? (to->value - from->value) / neighbours.lengths[side] : 0;
            neighbours.weights[side] = from->weights[!side];
        }
    }
    return neighbours;
}

/* Computes the slopes on both sides of a cubic key. The incoming one is stored in the previous key.
 */
static void compute_slopes(const stored_keys *keys, size_t index, fbx_key *previous, fbx_key *key)
{
    const stored_key *stored = &keys->items[index];
    neighbourhood neighbours = neighbourhood_of(keys, index);
    double before = previous ? previous->slopes[1] : 0;
    double after = key->slopes[0];
    if (stored->flags & KEY_TCB) {
        before = tcb_slope(&neighbours, stored, -1);
        after = tcb_slope(&neighbours, stored, 1);
        key->slopes[1] = 0;
    } else if (stored->flags & KEY_USER) {
        before = stored->flags & KEY_BROKEN ? before : after;
    } else {
        before = automatic_slope(&neighbours, stored->flags, -before);
        after = automatic_slope(&neighbours, stored->flags, after);
    }
    key->slopes[0] = (float)after;
    if (previous) {
        previous->slopes[1] = (float)before;
    }
}

static void drop_non_finite_keys(fbx_reader *fbx, const fbx_record *record, stored_keys *keys)
{
    size_t kept = 0;
    for (size_t i = 0; i < keys->count; i++) {
        const fbx_key *key = &keys->items[i].key;
        if (isfinite((float)key->value) && isfinite((float)key->time)) {
            keys->items[kept++] = keys->items[i];
        }
    }
    kiln_warn_about(fbx->ctx, KILN_WARNING_REPAIRED, kiln_fbx_place(&fbx->tree, record), NULL,
                    fbx->is_prescan ? 0 : keys->count - kept,
                    "a key of a curve is infinite or not a number, and is left out");
    keys->count = kept;
}

static bool finish_curve(fbx_reader *fbx, kiln_arena *arena, const fbx_record *record,
                         stored_keys *keys, fbx_curve *out)
{
    drop_non_finite_keys(fbx, record, keys);
    bool ok = KILN_RESERVE(arena, &out->keys, keys->count);
    for (size_t i = 0; ok && i < keys->count; i++) {
        fbx_key key = keys->items[i].key;
        fbx_key *previous = i ? &out->keys.items[out->keys.count - 1] : NULL;
        if (i && key.time < keys->items[i - 1].key.time) {
            return kiln_fail(
                fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place(&fbx->tree, record),
                "key %zu of a curve is earlier than the key before it; expected rising times", i);
        }
        if (key.interpolation == FBX_CUBIC) {
            compute_slopes(keys, i, previous, &key);
        }
        const fbx_key *next = i + 1 < keys->count ? &keys->items[i + 1].key : &key;
        bool steps_to_next = key.interpolation == FBX_STEP_NEXT;
        key.interpolation = steps_to_next ? FBX_STEP : key.interpolation;
        ok = KILN_APPEND(arena, &out->keys, key);
        if (ok && steps_to_next && next->time > key.time + STEP_DELAY) {
            ok = KILN_APPEND(arena, &out->keys,
                             (fbx_key){.time = key.time + STEP_DELAY, .value = next->value});
        }
    }
    return ok;
}

static float finite_or_zero(double value)
{
    return isfinite((float)value) ? (float)value : 0;
}

static stored_key describe_key(uint32_t flags, const float data[4])
{
    stored_key stored = {
        .key = {.interpolation = flags & KEY_CUBIC ? FBX_CUBIC : FBX_LINEAR,
                .slopes = {finite_or_zero(data[0]), finite_or_zero(data[1])},
                .weights = {DEFAULT_WEIGHT, DEFAULT_WEIGHT}},
        .flags = flags,
        .bias = finite_or_zero(data[2]),
    };
    if (flags & KEY_CONSTANT) {
        stored.key.interpolation = flags & KEY_CONSTANT_NEXT ? FBX_STEP_NEXT : FBX_STEP;
    }
    uint16_t weights[2]; /* in ten thousandths */
    memcpy(weights, &data[2], sizeof weights);
    for (size_t i = 0; i < 2; i++) {
        if (flags & (i ? KEY_NEXT_WEIGHTED : KEY_WEIGHTED) && !(flags & KEY_TCB)) {
            stored.key.weights[i] = (float)weights[i] / 10000;
        }
    }
    return stored;
}

/* Version 7 has arrays of times and values, and attributes that runs of keys share. */
static bool read_arrays(fbx_reader *fbx, kiln_arena *arena, const fbx_record *record,
                        stored_keys *keys)
{
    static const float no_data[4] = {0};
    fbx_tree *tree = &fbx->tree;
    fbx_array times;
    fbx_array values;
    fbx_array flags;
    fbx_array data;
    fbx_array runs;
    if (!kiln_fbx_array(tree, record, "KeyTime", FBX_LONGS, &times) ||
        !kiln_fbx_array(tree, record, "KeyValueFloat", FBX_FLOATS, &values) ||
        !kiln_fbx_array(tree, record, "KeyAttrFlags", FBX_INTEGERS, &flags) ||
        !kiln_fbx_array(tree, record, "KeyAttrDataFloat", FBX_BITS, &data) ||
        !kiln_fbx_array(tree, record, "KeyAttrRefCount", FBX_INTEGERS, &runs) ||
        !kiln_fbx_count_keys(fbx, times.count > runs.count ? times.count : runs.count, READING) ||
        !KILN_RESERVE(arena, keys, times.count)) {
        return false;
    }
    if (values.count != times.count || flags.count < runs.count || data.count / 4 < runs.count) {
        return kiln_fail(fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place(tree, record),
                         "a curve has %zu times and %zu values, and %zu flags and %zu numbers for "
                         "%zu runs of keys; expected a value for each time, and a flag and 4 "
                         "numbers for each run",
                         times.count, values.count, flags.count, data.count, runs.count);
    }
    stored_key stored = describe_key(0, no_data);
    for (size_t i = 0, run = 0, run_end = 0; i < times.count; i++) {
        for (; i >= run_end && run < runs.count; run++) {
            run_end += ((const uint32_t *)runs.values)[run];
            stored = describe_key(((const uint32_t *)flags.values)[run],
                                  (const float *)data.values + 4 * run);
        }
        stored.key.time = (double)((const int64_t *)times.values)[i] / fbx->ticks_per_second;
        stored.key.value = ((const float *)values.values)[i];
        keys->items[keys->count++] = stored;
    }
    return true;
}

/* These two consume the next value only if it has the right type. */
static char take_letter(const fbx_tree *tree, kiln_span *rest)
{
    kiln_span after = *rest;
    fbx_value value;
    bool found = kiln_fbx_take(tree, &after, &value) && value.kind == FBX_LETTER;
    *rest = found ? after : *rest;
    return (char)(found ? value.integer : 0);
}

static bool take_number(const fbx_tree *tree, kiln_span *rest, double *out)
{
    kiln_span after = *rest;
    fbx_value value;
    bool found = kiln_fbx_take(tree, &after, &value) && value.kind == FBX_NUMBER;
    *rest = found ? after : *rest;
    *out = found ? value.number : *out;
    return found;
}

static bool take_floats(const fbx_tree *tree, kiln_span *rest, float *out, size_t count)
{
    double value = 0;
    for (; count && take_number(tree, rest, &value); count--) {
        *out++ = finite_or_zero(value);
    }
    return !count;
}

/* Reads a letter for the tangent mode and its numbers, then optionally the same for the weights. */
static bool take_tangents(const fbx_tree *tree, kiln_span *rest, stored_key *stored)
{
    char kind = take_letter(tree, rest);
    float *slopes = stored->key.slopes;
    bool ok = true;
    stored->flags = KEY_AUTO | KEY_TIME_INDEPENDENT | KEY_NO_OVERSHOOT;
    if (kind == 's' || kind == 'b' || kind == 't') {
        stored->flags = kind == 't' ? KEY_TCB : KEY_USER | KEY_BROKEN;
        ok = take_floats(tree, rest, slopes, 2) &&
             take_floats(tree, rest, &stored->bias, kind == 't');
    } else if (kind == 'p' || kind == 'q' || kind == 'd') {
        ok = take_floats(tree, rest, (float[2]){0}, kind == 'd' ? 1 : 2);
    } else if (kind != 'a') {
        return false;
    }
    float *weights = stored->key.weights;
    for (float ignored[2]; ok && (kind = take_letter(tree, rest));
         weights = ignored) { /* then velocities */
        ok = take_floats(tree, rest, weights, kind == 'a' || kind == 'r') &&
             take_floats(tree, rest, weights + 1, kind == 'a' || kind == 'l');
    }
    return ok;
}

/* Earlier versions list each key's time, value, and letters that say what follows. */
static bool read_list(fbx_reader *fbx, kiln_arena *arena, const fbx_record *record,
                      stored_keys *keys)
{
    const fbx_tree *tree = &fbx->tree;
    kiln_span rest = kiln_fbx_values(kiln_fbx_child(record, "Key"));
    for (double ticks = 0; take_number(tree, &rest, &ticks);) {
        stored_key stored = {.key = {ticks / fbx->ticks_per_second,
                                     0,
                                     FBX_LINEAR,
                                     {0},
                                     {DEFAULT_WEIGHT, DEFAULT_WEIGHT}}};
        char mode =
            (char)(take_number(tree, &rest, &stored.key.value) ? take_letter(tree, &rest) : 0);
        if (mode == 'C') {
            stored.key.interpolation = take_letter(tree, &rest) == 'n' ? FBX_STEP_NEXT : FBX_STEP;
        } else if (mode == 'U' && take_tangents(tree, &rest, &stored)) {
            stored.key.interpolation = FBX_CUBIC;
        } else if (mode != 'L') {
            return kiln_fail(
                fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place(tree, record),
                "key %zu of a curve is not a time, a value, and C, L or U with its tangents%s",
                keys->count, kiln_fbx_comma_advice(tree, kiln_fbx_child(record, "Key")));
        }
        if (!kiln_fbx_count_keys(fbx, 1, READING) || !KILN_APPEND(arena, keys, stored)) {
            return false;
        }
    }
    return true;
}

static fbx_extrapolation read_extrapolation(const fbx_tree *tree, const fbx_record *record)
{
    double mode = kiln_fbx_number(tree, record, "Type", 'C');
    double count = kiln_fbx_number(tree, record, "Repetition", -1);
    bool is_known = mode == 'K' || mode == 'R' || mode == 'M' || mode == 'A';
    return (fbx_extrapolation){(char)(is_known ? mode : 'C'), count < 0 ? INFINITY : count};
}

static void classify(fbx_curve *curve)
{
    const fbx_key *keys = curve->keys.items;
    curve->is_constant = curve->keys.count > 0;
    curve->is_piecewise_linear = curve->before.mode == 'C' && curve->after.mode == 'C';
    for (size_t i = 0; i < curve->keys.count; i++) {
        bool is_cubic = keys[i].interpolation == FBX_CUBIC;
        bool jumps = i && keys[i].time == keys[i - 1].time;
        curve->is_piecewise_linear &= keys[i].interpolation == FBX_LINEAR && !jumps;
        curve->is_constant &= keys[i].value == keys[0].value &&
                              (!is_cubic || (keys[i].slopes[0] == 0 && keys[i].slopes[1] == 0));
    }
    curve->is_piecewise_linear |= curve->is_constant;
}

bool kiln_fbx_count_keys(fbx_reader *fbx, size_t count, const char *work)
{
    fbx->keys_counted = kiln_saturated_size((uint64_t)fbx->keys_counted + count);
    if (fbx->keys_counted > fbx->ctx->limits.keys) {
        return kiln_fail(fbx->ctx, KILN_ERROR_LIMIT, kiln_in_file(fbx->ctx->name),
                         "%s takes the clips past the limit of %u keys", work,
                         fbx->ctx->limits.keys);
    }
    return kiln_fbx_charge(fbx, "the animation curves", (uint64_t)count * KEY_COST);
}

bool kiln_fbx_read_curve(fbx_reader *fbx, kiln_arena *arena, const fbx_record *record,
                         fbx_curve *out)
{
    stored_keys keys = {0};
    *out = (fbx_curve){
        .before = read_extrapolation(&fbx->tree, kiln_fbx_child(record, "Pre-Extrapolation")),
        .after = read_extrapolation(&fbx->tree, kiln_fbx_child(record, "Post-Extrapolation")),
    };
    bool ok = kiln_fbx_child(record, "Key") ? read_list(fbx, arena, record, &keys)
                                            : read_arrays(fbx, arena, record, &keys);
    ok = ok && finish_curve(fbx, arena, record, &keys, out);
    classify(out);
    KILN_RELEASE_LIST(arena, &keys);
    return ok;
}
