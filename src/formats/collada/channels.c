/* Resolves <channel> targets, which are "id/sid/sid" and then ".X", "(3)" or "(3)(0)". */
#include "base/numbers.h"
#include "formats/collada/reader.h"

typedef struct address {
    xml_element *element;
    kiln_span member; /* with its dot or brackets */
} address;

/* `top` is NULL for an id. */
static xml_element *find_segment(dae_reader *dae, const xml_element *top, kiln_span name)
{
    if (!top) {
        xml_element *node = kiln_dae_find(dae, name, "node", NULL);
        return node ? node : kiln_dae_find(dae, name, NULL, NULL);
    }
    return kiln_dae_find_sid(dae, top, name);
}

static address resolve(dae_reader *dae, kiln_span target)
{
    xml_element *top = NULL;
    while (kiln_span_find(target, "/")) {
        top = find_segment(dae, top, kiln_take_until(&target, '/'));
        if (!top) {
            return (address){0};
        }
    }
    kiln_span rest = target;
    kiln_span name = kiln_take_until(&rest, '(');
    xml_element *found = find_segment(dae, top, name);
    if (!found) { /* a sid may itself hold a dot */
        name = kiln_path_stem(name);
        found = find_segment(dae, top, name);
    }
    return (address){found, kiln_span_between(kiln_span_end(name), kiln_span_end(target))};
}

/* The first value that a member selects, or KILN_NONE. In a matrix, the column comes first. */
static uint32_t member_offset(kiln_span member)
{
    static const char *const names[] = {".X", ".Y", ".Z", ".ANGLE", ".R", ".G", ".B", ".A"};
    for (uint32_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_span_is_nocase(member, names[i])) {
            return i % 4;
        }
    }
    int64_t offset = 0;
    for (int64_t step = 1; member.size; step *= 4) {
        int64_t index = 0;
        if (step > 4 || kiln_take_until(&member, '(').size ||
            !kiln_word_to_integer(kiln_take_until(&member, ')'), &index) || index < 0 ||
            index > UINT16_MAX) {
            return KILN_NONE;
        }
        offset += step * index;
    }
    return (uint32_t)offset;
}

static bool is_owner(const xml_element *element, const xml_element *property)
{
    if (kiln_xml_is(property, "visibility")) {
        return kiln_xml_is(element, "node");
    }
    return kiln_xml_is(element, "camera") || kiln_xml_is(element, "light") ||
           kiln_xml_is(element, "effect");
}

/* Binds the channel if its target holds numbers of a camera, light or effect, or a node's
 * visibility. Returns their count, or 0. */
static uint32_t bind_property(const xml_element *target, dae_channel *channel)
{
    enum { MAX_NESTING = 8, MAX_NUMBERS = 4 };
    const xml_element *owner = target->parent;
    for (size_t i = 0; owner && !is_owner(owner, target); i++) {
        owner = i < MAX_NESTING ? owner->parent : NULL;
    }
    target = target->first_child ? target->first_child : target;
    uint32_t count = 0;
    for (kiln_span rest = target->text; count < MAX_NUMBERS && kiln_take_word(&rest).size;) {
        count++;
    }
    if (!owner || channel->first >= count) {
        return 0;
    }
    channel->property = target;
    channel->owner = owner;
    return count;
}

/* Sets `*width` to the number of values that the channel may set, or leaves it 0. */
static bool bind_target(dae_reader *dae, address target, dae_channel *channel, uint32_t *width)
{
    xml_element *parent = target.element ? target.element->parent : NULL;
    channel->first = member_offset(target.member);
    if (!parent || channel->first == KILN_NONE) {
        return true;
    }
    xml_element *morph = kiln_xml_is(parent, "morph") ? parent : parent->parent;
    if (kiln_xml_is(morph, "morph")) {
        channel->morph = morph;
        *width = target.member.size ? 1 : UINT16_MAX;
    } else if (kiln_xml_is(parent, "node")) {
        dae_node *node = channel->node = kiln_dae_node(dae, parent);
        if (!node || !kiln_dae_charge(dae, channel->element, 8.0 * (double)node->ops.count)) {
            return false;
        }
        for (size_t i = 0; i < node->ops.count; i++) {
            const dae_transform_op *op = &node->ops.items[i];
            if (op->element == target.element && channel->first < op->width) {
                channel->op = i;
                *width = target.member.size ? 1 : op->width;
            }
        }
    } else {
        uint32_t count = bind_property(target.element, channel);
        *width = count && target.member.size ? 1 : count;
    }
    return true;
}

static void warn_of_repeats(dae_reader *dae, const xml_element *sampler, const dae_curve *curve)
{
    const xml_element *infinity = kiln_xml_find(curve->times.element, "post_infinity");
    kiln_span behaviour = infinity ? kiln_xml_text(infinity)
                                   : kiln_span_of(kiln_xml_attribute(sampler, "post_behavior"));
    if (behaviour.size && !kiln_is_among(behaviour, "CONSTANT UNDEFINED")) {
        kiln_warn(dae->ctx, KILN_WARNING_APPROXIMATED, kiln_dae_place(dae, sampler),
                  "a curve goes on as %.*s after its last key, but holds its value here",
                  KILN_SHOW(behaviour));
    }
}

static bool read_channel(dae_reader *dae, xml_element *element)
{
    const char *target = kiln_xml_attribute(element, "target");
    const char *url = kiln_xml_attribute(element, "source");
    const xml_element *sampler = kiln_dae_find(dae, kiln_span_of(url), "sampler", element->parent);
    address found = resolve(dae, kiln_span_of(target));
    dae_channel channel = {.element = element, .order = dae->channels.count};
    uint32_t width = 0;
    if (!bind_target(dae, found, &channel, &width)) {
        return false;
    }
    if (!found.element || !sampler) {
        kiln_warn(dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, element),
                  "<channel> refers to \"%.200s\", which is not in the file; it is left out",
                  sampler ? target : url);
        return true;
    }
    if (!width) {
        kiln_warn(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, element),
                  "the animation of \"%.200s\" has no counterpart in a clip, and is left out",
                  target);
        return true;
    }
    if (!kiln_dae_read_curve(dae, sampler, width, &channel.curve)) {
        return false;
    }
    if (!channel.curve.times.count) {
        return true;
    }
    warn_of_repeats(dae, sampler, &channel.curve);
    if (channel.node) {
        channel.node->is_animated = true;
    }
    element->cache = kiln_duplicate(dae->scratch, &channel, 1, sizeof channel);
    return element->cache && KILN_APPEND(dae->scratch, &dae->channels, element->cache);
}

bool kiln_dae_read_channels(dae_reader *dae)
{
    xml_element *library = kiln_xml_child(dae->xml.root, "library_animations");
    if (library && !kiln_dae_index_sids(dae)) {
        return false;
    }
    for (; library; library = kiln_xml_next(library)) {
        for (xml_element *element = library; element; element = kiln_xml_walk(element, library)) {
            if (kiln_xml_is(element, "channel") && !read_channel(dae, element)) {
                return false;
            }
        }
    }
    return true;
}
