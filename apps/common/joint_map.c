#include "common/joint_map.h"

#include "base/encoding.h"
#include "base/output.h"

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

bool add_joint_pair(void *user, const kiln_joint_pair *pair)
{
    map_writer *writer = user;
    if (!writer->written.count) {
        kiln_put_text(&writer->text, "# clip's joint = model's joint\n");
    }
    uint32_t *seen =
        kiln_table_at_copy(writer->text.arena, &writer->written, kiln_span_of(pair->from));
    if (seen && *seen == KILN_NONE) {
        *seen = 0;
        kiln_put_text(&writer->text, pair->from);
        kiln_put_text(&writer->text, " = ");
        kiln_put_text(&writer->text, pair->to);
        kiln_put_char(&writer->text, '\n');
    }
    return seen && !writer->text.failed;
}

bool save_joint_map(kiln_context *ctx, const map_writer *writer, const kiln_scene *scene,
                    const char *path)
{
    if (!writer->written.count) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(path),
                         "would be empty, since no later input gave the model its clips; "
                         "--clips-from takes them from a character");
    }
    kiln_output out = {.ctx = ctx, .path = path};
    bool ok = kiln_protect_inputs(&out, scene) &&
              kiln_output_file_of(&out, NULL, kiln_buffer_span(&writer->text)) &&
              kiln_output_commit(&out);
    kiln_output_release(&out);
    return ok;
}
