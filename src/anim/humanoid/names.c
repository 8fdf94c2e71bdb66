#include "anim/humanoid/names.h"

#include "base/span.h"

enum { MAX_TOKEN_SIZE = 32, MAX_NAME_SIZE = 256 };

static const struct {
    uint32_t words;
    const char *spellings;
} VOCABULARY[] = {
    {KILN_WORD_LEFT, "l left lft lf lt"},
    {KILN_WORD_RIGHT, "r right rgt rt"},
    {KILN_WORD_UPPER, "up upper upr"},
    {KILN_WORD_LOWER, "lo low lower lwr fore"},
    {KILN_WORD_HIP, "hip hips pelvis"},
    {KILN_WORD_NECK, "neck"},
    {KILN_WORD_HEAD, "head"},
    {KILN_WORD_COLLAR, "collar clavicle clav scapula"},
    {KILN_WORD_SHOULDER, "shoulder shldr"},
    {KILN_WORD_ARM, "arm"},
    {KILN_WORD_ARM | KILN_WORD_UPPER, "humerus"},
    {KILN_WORD_ARM | KILN_WORD_LOWER, "elbow ulna radius"},
    {KILN_WORD_HAND, "hand wrist palm"},
    {KILN_WORD_LEG, "leg"},
    {KILN_WORD_LEG | KILN_WORD_UPPER, "thigh femur"},
    {KILN_WORD_LEG | KILN_WORD_LOWER, "shin calf knee tibia"},
    {KILN_WORD_FOOT, "foot ankle"},
    {KILN_WORD_TOE, "toe toes ball"},
    {KILN_WORD_THUMB, "thumb"},
    {KILN_WORD_INDEX, "index"},
    {KILN_WORD_MIDDLE, "middle mid"},
    {KILN_WORD_RING, "ring"},
    {KILN_WORD_LITTLE, "little pinky pinkie"},
    {KILN_WORD_FINGER, "finger fingers"},
    {KILN_WORD_TWIST, "twist roll share corrective"},
    {KILN_WORD_CONTROL, "ik fk ctrl ctl control pole target mch org tweak helper slot socket"},
    {KILN_WORD_END, "end nub tip top leaf null site"},
    {0, "mixamorig bone joint jnt base def bend"},
};

/* Splits a token such as "lforearm" into known words. It means nothing unless all of it is known,
 * so that "armature" is no arm. */
static uint32_t words_of_token(kiln_span token)
{
    bool is_reached[MAX_TOKEN_SIZE + 1] = {true};
    uint32_t words[MAX_TOKEN_SIZE + 1] = {0};
    if (token.size > MAX_TOKEN_SIZE) {
        return 0;
    }
    for (size_t start = 0; start < token.size; start++) {
        char initial = kiln_lower(token.data[start]);
        for (size_t i = 0; is_reached[start] && i < KILN_COUNT_OF(VOCABULARY); i++) {
            for (const char *at = VOCABULARY[i].spellings; *at; at += *at == ' ') {
                size_t size = 0;
                while (at[size] > ' ') {
                    size++;
                }
                size_t end = start + size;
                if (*at == initial && end <= token.size && !is_reached[end] &&
                    kiln_spans_equal_nocase((kiln_span){token.data + start, size},
                                            (kiln_span){at, size})) {
                    is_reached[end] = true;
                    words[end] = words[start] | VOCABULARY[i].words;
                }
                at += size;
            }
        }
    }
    return words[token.size];
}

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_small(char c)
{
    return c >= 'a' && c <= 'z';
}

/* The next run of letters, which also ends where a capital starts a word: "LHipJoint" has three.
 * It is empty at the end of the name. */
static kiln_span next_token(const char *at)
{
    while (*at && !is_capital(*at) && !is_small(*at)) {
        at++;
    }
    const char *end = at + (*at != '\0');
    while (is_small(*end) || (is_capital(*end) && is_capital(end[-1]) && !is_small(end[1]))) {
        end++;
    }
    return kiln_span_between(at, end);
}

uint32_t kiln_joint_words(const char *name)
{
    if (!memchr(name, '\0', MAX_NAME_SIZE)) {
        return 0;
    }
    for (const char *at = name; *at; at++) {
        name = (*at == ':' || *at == '|') && at[1] ? at + 1 : name;
    }
    uint32_t words = 0;
    for (kiln_span token = next_token(name); token.size; token = next_token(kiln_span_end(token))) {
        words |= words_of_token(token);
    }
    return words;
}

/* How many letters at the start of a token name a side. */
static size_t side_size(kiln_span token)
{
    if (!(words_of_token(token) & KILN_WORDS_SIDE)) {
        return 0;
    }
    if (kiln_is_among(token, "lft lf lt rgt rt")) {
        return token.size;
    }
    if (kiln_span_starts_nocase(token, "left")) {
        return strlen("left");
    }
    if (kiln_span_starts_nocase(token, "right")) {
        return strlen("right");
    }
    return strchr("lLrR", token.data[0]) != NULL;
}

const char *kiln_name_without_side(kiln_arena *arena, const char *name)
{
    char *key = kiln_alloc(arena, strlen(name) + 1, 1);
    char *out = key;
    const char *copied = name;
    if (!key) {
        return NULL;
    }
    for (kiln_span token = next_token(name); token.size; token = next_token(kiln_span_end(token))) {
        memcpy(out, copied, (size_t)(token.data - copied));
        out += token.data - copied;
        copied = token.data + side_size(token);
    }
    memcpy(out, copied, strlen(copied) + 1);
    return key;
}
