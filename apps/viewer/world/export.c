/* Saving the world as one model. Joining scenes uses them up, so each is loaded afresh. */
#include "anim/retarget/merge.h"
#include "scene/append.h"
#include "scene/store.h"
#include "world.h"

/* As on screen, an edited node no longer follows the clips. */
static void apply_edit(kiln_scene *scene, const node_edit *edit)
{
    if (edit->node >= scene->node_count) {
        return;
    }
    scene->nodes[edit->node].transform = transform_of(&edit->value);
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        kiln_clip *clip = &scene->clips[c];
        uint32_t kept = 0;
        for (uint32_t i = 0; i < clip->track_count; i++) {
            clip->tracks[kept] = clip->tracks[i];
            kept += clip->tracks[i].node != edit->node ||
                    clip->tracks[i].property == KILN_MORPH_WEIGHTS;
        }
        clip->track_count = kept;
    }
}

/* A model that has been moved gets a root node for that. */
static bool add_actor(kiln_context *ctx, kiln_scene *whole, const actor *each,
                      const kiln_load_opts *opts)
{
    kiln_transform place = transform_of(&each->place);
    kiln_matrix matrix = kiln_matrix_of_transform(&place);
    uint32_t root = KILN_NONE;
    if (!kiln_matrix_is_identity(&matrix)) {
        if (!kiln_append_node(ctx, whole, each->name, KILN_NONE, &root)) {
            return false;
        }
        whole->nodes[root].transform = place;
    }
    uint32_t first = whole->node_count;
    kiln_scene *part = load_sources(each, NULL, opts, &(size_t){0}, &ctx->error);
    for (size_t i = 0; part && i < each->edits.count; i++) {
        apply_edit(part, &each->edits.items[i]);
    }
    bool ok = part && kiln_append_records(whole, part) && kiln_append_scene(ctx, whole, part);
    kiln_scene_free(part);
    for (uint32_t n = first; ok && n < whole->node_count; n++) {
        whole->nodes[n].parent =
            whole->nodes[n].parent == KILN_NONE ? root : whole->nodes[n].parent;
    }
    return ok;
}

static void print_loss(void *user, const kiln_warning *warning)
{
    const world *self = user;
    self->hooks.print("%s: warning: %s", warning->place, warning->text);
}

static bool save_whole(world *self, kiln_context *ctx, kiln_scene *whole)
{
    /* A format's name serves as an extension, for the raw layouts that have none. */
    const kiln_save_opts opts = {
        .format = kiln_format_from_name(kiln_path_extension(kiln_span_of(ctx->name)).data),
        .warn = print_loss,
        .warn_user = self};
    bool ok = true;
    for (size_t i = 0; ok && i < self->actors.count; i++) {
        const actor *each = self->actors.items[i];
        ok = !each->scene || add_actor(ctx, whole, each, &self->opts);
    }
    if (ok && !whole->node_count) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name), "the world is empty");
    }
    return ok && kiln_save_file(whole, ctx->name, &opts, &ctx->error);
}

static bool is_in_use(const world *self, const char *path)
{
    for (size_t i = 0; i < self->actors.count; i++) {
        const actor *each = self->actors.items[i];
        for (size_t k = 0; k < each->files.count; k++) {
            if (kiln_os_same_file(path, each->files.items[k].path)) {
                return true;
            }
        }
    }
    return false;
}

bool export_world(world *self, const char *path, const kiln_matrix *eye)
{
    kiln_error err;
    kiln_context ctx;
    if (is_in_use(self, path)) {
        post_notice(self, "%s: the world is made from it, so the export needs another name", path);
        return false;
    }
    bool asks = kiln_os_is_file(path) && strcmp(path, self->replaceable) != 0;
    snprintf(self->replaceable, sizeof self->replaceable, "%s", path);
    if (asks) {
        post_notice(self, "%s: exists; export again to replace it", path);
        return false;
    }
    kiln_scene *whole = kiln_scene_create(&self->opts.limits);
    if (!whole) {
        post_notice(self, "%s: out of memory", path);
        return false;
    }
    kiln_context_start_for(&ctx, path, whole);
    bool is_scene = kiln_is_among(kiln_path_extension(kiln_span_of(path)), "yaml yml");
    bool ok = kiln_context_finish(
        &ctx, is_scene ? save_as_scene(&ctx, self, eye) : save_whole(self, &ctx, whole), &err);
    kiln_scene_free(whole);
    post_notice(self, "%s%s", ok ? "Wrote " : "", ok ? path : err.message);
    return ok;
}
