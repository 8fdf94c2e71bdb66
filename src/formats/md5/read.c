#include "base/encoding.h"
#include "formats/md5/md5.h"
#include "formats/md5/reader.h"
#include "scene/space.h"
#include "scene/store.h"

bool kiln_md5_recognises(kiln_span start)
{
    return kiln_span_is(kiln_md5_peek(&(md5_tokens){.rest = start}), "MD5Version");
}

bool kiln_md5_add_joint(const md5_tokens *tokens, kiln_scene *scene, const char *name,
                        uint32_t parent, uint32_t *node)
{
    kiln_check_name(tokens->ctx, kiln_in_file(tokens->file), kiln_span_of(name));
    uint32_t depth = 0;
    for (uint32_t above = parent; above != KILN_NONE; above = scene->nodes[above].parent) {
        depth++;
    }
    if (depth >= tokens->ctx->limits.depth) {
        return kiln_fail(tokens->ctx, KILN_ERROR_LIMIT, kiln_in_file(tokens->file),
                         "the joint \"%.200s\" is nested past the depth limit of %u", name,
                         tokens->ctx->limits.depth);
    }
    return kiln_append_node(tokens->ctx, scene, name, parent, node);
}

static bool is_animation(md5_tokens tokens)
{
    kiln_span token = kiln_md5_take(&tokens);
    while (token.size && !kiln_is_among(token, "numFrames hierarchy numMeshes joints")) {
        token = kiln_md5_take(&tokens);
    }
    return kiln_is_among(token, "numFrames hierarchy");
}

static bool read_own_animation(kiln_reader *reader)
{
    kiln_path_search *search = &reader->external_files.search;
    const char *name =
        kiln_format_text(search->arena, "%.*s.md5anim", (int)search->stem.size, search->stem.data);
    const char *path = name && search->stem.size
                           ? kiln_resolve_path(search, search->folder, kiln_span_of(name))
                           : NULL;
    if (!path && name && search->stem.size && search->folder) {
        const char *missed = kiln_format_text(search->arena, "%s%s", search->folder, name);
        return missed && !search->failed && kiln_add_file_use(reader->scene, missed, false);
    }
    if (!path) {
        return name && !search->failed;
    }
    kiln_input input;
    md5_tokens tokens;
    bool ok = kiln_open_external_file(&reader->external_files, path, &input) &&
              (!input.bytes.data || (kiln_md5_start(reader->ctx, path, input.bytes, &tokens) &&
                                     kiln_md5_read_anim(reader->scene, &tokens)));
    kiln_input_close(reader->ctx, &input);
    return ok;
}

bool kiln_md5_read(kiln_reader *reader)
{
    md5_tokens tokens;
    reader->scene->source_space = kiln_space_with_up(reader->scene->space, KILN_AXIS_Z);
    if (!kiln_md5_start(reader->ctx, reader->ctx->name, reader->bytes, &tokens)) {
        return false;
    }
    if (is_animation(tokens)) {
        return kiln_md5_read_anim(reader->scene, &tokens);
    }
    return kiln_md5_read_mesh(reader, &tokens) && (!reader->is_alone || read_own_animation(reader));
}
