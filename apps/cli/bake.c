/* The Webaverse animation baker's command line: every file gives one clip, on its own skeleton or
 * on a character's. */
#include "base/table.h"
#include "commands.h"
#include "common/job.h"
#include "three_names.h"

typedef struct bake_settings {
    settings common;
    const char *character;
} bake_settings;

static const char *const REVERSIBLE[] = {
    "left strafe walking.fbx",     "left strafe.fbx",
    "right strafe walking.fbx",    "right strafe.fbx",
    "Sneaking Forward.fbx",        "Crouched Sneaking Left.fbx",
    "Crouched Sneaking Right.fbx", NULL,
};

/* A bundle holds no textures, so none is missed. */
static void forget_missing_files(kiln_scene *scene)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        scene->warnings[kept] = scene->warnings[i];
        kept += scene->warnings[i].kind != KILN_WARNING_MISSING_FILE;
    }
    scene->warning_count = kept;
}

static const char *clip_name_for(const char *path)
{
    return kiln_path_file_name(kiln_span_of(path)).data;
}

static bool keep_first_clip(job *self, kiln_scene *scene, const char *path, kiln_table *names)
{
    kiln_place place = kiln_in_file(path);
    const kiln_space *first = &self->inputs.scenes[0]->space;
    uint32_t *seen = kiln_table_at(&self->ctx.scratch, names, kiln_span_of(clip_name_for(path)));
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
                    !self->inputs.clip_files.count &&
                        (scene->space.up != first->up ||
                         scene->space.metres_per_unit != first->metres_per_unit),
                    "has other units or axes than the first input, and its clip keeps them");
    bool *is_later = kiln_alloc(&self->ctx.scratch, scene->clip_count, sizeof *is_later);
    if (!is_later) {
        return false;
    }
    memset(is_later, true, scene->clip_count);
    is_later[0] = false;
    kiln_remove_clips(scene, is_later);
    forget_missing_files(scene);
    return kiln_rename_clip(scene, 0, clip_name_for(path), &self->ctx.error);
}

static bool save_bundle(job *self, kiln_format format)
{
    return edit_list(&self->editor, self->inputs.scenes[0]) &&
           save_scene(self, self->inputs.scenes[0], format);
}

static bool bake_as_given(job *self, kiln_format format)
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
        bool is_gltf = scenes[i]->source_format == KILN_FORMAT_GLB ||
                       scenes[i]->source_format == KILN_FORMAT_GLTF;
        ok = edit_motion(&self->editor, scenes[i]) &&
             (!is_gltf || name_as_gltf_loader(&self->ctx, scenes[i]));
        if (ok && i) {
            ok = kiln_append(scenes[0], scenes[i], &self->ctx.error);
            scenes[i] = NULL;
        }
    }
    return ok && save_bundle(self, format);
}

/* The character is the one input, and the others are its clip files. */
static bool bake_for_character(job *self, kiln_format format)
{
    const input_list *files = &self->inputs.clip_files;
    kiln_scene **scenes = self->inputs.scenes;
    kiln_table names = {0};
    bool ok = true;
    self->editor.reversible = REVERSIBLE;
    if (self->inputs.origins.count > 1) {
        return kiln_fail(&self->ctx, KILN_ERROR_INVALID, kiln_in_file(self->ctx.name),
                         "matches several files, but there can be one character");
    }
    uint32_t own_count = scenes[0]->clip_count;
    forget_missing_files(scenes[0]);
    for (size_t i = 0; ok && i < files->count; i++) {
        ok = keep_first_clip(self, scenes[1 + i], files->items[i].name, &names);
    }
    bool *is_own = kiln_alloc_zeroed(&self->ctx.scratch, own_count + files->count, sizeof *is_own);
    if (!ok || !is_own || !merge_inputs(&self->inputs, self->given)) {
        return false;
    }
    if (scenes[0]->clip_count < own_count + files->count) {
        return accept_warnings(self, scenes[0]) &&
               kiln_fail(&self->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(self->ctx.name),
                         "one of the clips moves nothing of this character");
    }
    memset(is_own, true, own_count);
    kiln_remove_clips(scenes[0], is_own);
    for (uint32_t i = 0; ok && i < files->count; i++) {
        ok = kiln_rename_clip(scenes[0], i, clip_name_for(files->items[i].name), &self->ctx.error);
    }
    return ok && check_patterns(&self->editor, scenes, 1) &&
           edit_motion(&self->editor, scenes[0]) && name_as_gltf_loader(&self->ctx, scenes[0]) &&
           save_bundle(self, format);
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
    bake_settings *own = (bake_settings *)given;
    if (own->character) {
        given->input->clip_files = *inputs;
        *inputs = (word_list){&own->character, 1};
        return run_job(given, bake_for_character, format);
    }
    if (given->input->map) {
        return usage_error(self, "--map needs --character");
    }
    keep_own_space(given);
    given->load.keep_times = true;
    given->load.for_three_js = true;
    return run_job(given, bake_as_given, format);
}

static const bake_settings DEFAULTS = {.character = NULL};

static const option_spec OPTIONS[] = {
    {"--character", 0, FOR_BAKE, "FILE", set_text, offsetof(bake_settings, character),
     "fit the clips to this model, as three.js sees our GLB of it"},
    {0},
};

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
        "  meshkiln bake clips/*.fbx animations.cbor --character hero.fbx\n"
        "  meshkiln bake 'clips/*.fbx' animations.json --root-motion in-place --tolerance 0.5\n",
    .run = run_bake,
    .options = OPTIONS,
    .defaults = &DEFAULTS,
    .settings_size = sizeof(bake_settings),
};
