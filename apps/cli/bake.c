/* The Webaverse animation baker's command line: every file gives one clip, on its own skeleton. */
#include "base/table.h"
#include "commands.h"
#include "common/job.h"

static const char *const REVERSIBLE[] = {
    "left strafe walking.fbx",     "left strafe.fbx",
    "right strafe walking.fbx",    "right strafe.fbx",
    "Sneaking Forward.fbx",        "Crouched Sneaking Left.fbx",
    "Crouched Sneaking Right.fbx", NULL,
};

static bool keep_first_clip(job *self, kiln_scene *scene, const char *path, kiln_table *names)
{
    kiln_place place = kiln_in_file(path);
    const kiln_space *first = &self->inputs.scenes[0]->space;
    const char *name = kiln_path_file_name(kiln_span_of(path)).data;
    uint32_t *seen = kiln_table_at(&self->ctx.scratch, names, kiln_span_of(name));
    if (!scene->clip_count) {
        return kiln_fail(&self->ctx, KILN_ERROR_UNSUPPORTED, place, "has no animation to bake");
    }
    if (!seen || *seen != KILN_NONE) {
        return seen &&
               kiln_fail(
                   &self->ctx, KILN_ERROR_INVALID, place,
                   "has the file name of an earlier input, and clips are named after their files");
    }
    *seen = 0;
    kiln_warn_about(&self->ctx, KILN_WARNING_DROPPED, place, NULL, scene->clip_count - 1,
                    "only a file's first clip is baked, here \"%.200s\", and another is left out; "
                    "convert writes them all",
                    scene->clips[0].name);
    kiln_warn_about(&self->ctx, KILN_WARNING_APPROXIMATED, place, NULL,
                    scene->space.up != first->up ||
                        scene->space.metres_per_unit != first->metres_per_unit,
                    "has other units or axes than the first input, and its clip keeps them");
    scene->clip_count = 1;

    /* A bundle holds no textures, so none is missed. */
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        scene->warnings[kept] = scene->warnings[i];
        kept += scene->warnings[i].kind != KILN_WARNING_MISSING_FILE;
    }
    scene->warning_count = kept;
    return kiln_rename_clip(scene, 0, name, &self->ctx.error);
}

static bool bake(job *self, kiln_format format)
{
    kiln_scene **scenes = self->inputs.scenes;
    size_t count = self->inputs.origins.count;
    kiln_table names = {0};
    bool ok = true;
    self->editor.reversible = REVERSIBLE;

    /* Here a scale gives the client another unit. The body, and so a tolerance, stays as it is. */
    for (size_t i = 0; self->given->load.scale != 0 && i < count; i++) {
        scenes[i]->space.metres_per_unit /= self->given->load.scale;
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = keep_first_clip(self, scenes[i], self->inputs.origins.items[i].name, &names);
    }
    ok = ok && check_patterns(&self->editor, scenes, count);
    for (size_t i = 0; ok && i < count; i++) {
        ok = edit_motion(&self->editor, scenes[i]);
        if (ok && i) {
            ok = kiln_append(scenes[0], scenes[i], &self->ctx.error);
            scenes[i] = NULL;
        }
    }
    return ok && edit_list(&self->editor, scenes[0]) && accept_own_warnings(self, 0) &&
           save_scene(self, scenes[0], format);
}

static int run_bake(const command *self, settings *given)
{
    word_list *inputs = &given->inputs;
    if (!given->output && inputs->count) {
        given->output = inputs->words[--inputs->count];
    }
    kiln_format format = given->output ? kiln_format_from_path(given->output) : KILN_FORMAT_UNKNOWN;
    if (format != KILN_FORMAT_BUNDLE_CBOR && format != KILN_FORMAT_BUNDLE_JSON) {
        return usage_error(
            self,
            "the last argument is the output, and must end in .cbor or .json; \"%s\" does not",
            given->output ? given->output : "");
    }
    if (!inputs->count) {
        return usage_error(self, "bake needs an input file before the output");
    }
    keep_own_space(given);
    given->load.keep_times = true;
    return run_job(given, bake, format);
}

const command bake_command = {
    .name = "bake",
    .mask = FOR_BAKE,
    .arguments = "IN... OUT.cbor|OUT.json",
    .summary = "bundle clips for three.js",
    .description =
        "Writes each file's first clip, named after the file and in its own units, as a three.js\n"
        "AnimationClip. The Webaverse baker's seven reversible clips get reversed copies.",
    .examples =
        "  meshkiln bake clips/*.fbx animations.cbor\n"
        "  meshkiln bake 'clips/*.fbx' animations.json --root-motion in-place --tolerance 0.5\n",
    .run = run_bake,
};
