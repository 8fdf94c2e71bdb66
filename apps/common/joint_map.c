#include "common/joint_map.h"

#include "base/encoding.h"

static bool read_pair(kiln_context *ctx, kiln_place place, kiln_span line, joint_map *out)
{
    bool has_sign = kiln_span_find(line, "=");
    bool has_nul = memchr(line.data, '\0', line.size);
    kiln_span from = kiln_span_trim(has_sign ? kiln_take_until(&line, '=') : kiln_take_word(&line));
    kiln_span to = has_sign ? kiln_span_trim(line) : kiln_take_word(&line);
    if (has_nul || !from.size || !to.size || (!has_sign && kiln_span_trim(line).size)) {
        return kiln_fail(ctx, KILN_ERROR_MALFORMED, place,
                         "expected a joint of the clip, \"=\", and a joint of the model");
    }
    kiln_joint_pair pair = {kiln_copy_as_utf8(&ctx->scratch, from),
                            kiln_copy_as_utf8(&ctx->scratch, to)};
    return pair.from && pair.to && KILN_APPEND(&ctx->scratch, out, pair);
}

bool parse_joint_map(kiln_context *ctx, const char *path, kiln_span text, joint_map *out)
{
    bool ok = kiln_decode_text(ctx, path, &text);
    for (kiln_span rest = text; ok && rest.size;) {
        kiln_span line = kiln_span_trim(kiln_take_line(&rest));
        ok = !line.size || line.data[0] == '#' ||
             read_pair(ctx, kiln_in_text(path, text, line.data), line, out);
    }
    return ok;
}
