/* Playing the scene's sounds. The audio device is opened only once a scene has any. */
#include "viewer.h"

static void load_sounds(viewer *self)
{
    world *all = &self->world;
    kiln_context ctx;
    kiln_error err;
    start_world_context(all, &ctx, document_name(&all->document));
    if (!self->has_tried_audio) {
        self->audio = kiln_audio_open_device(&ctx);
    }
    bool ok =
        self->audio ? kiln_audio_set_scene(self->audio, &ctx, all->scene) : self->has_tried_audio;
    for (size_t i = 0; i < ctx.warnings.count; i++) {
        post_notice(all, "%s: %s", ctx.warnings.items[i].warning.place,
                    ctx.warnings.items[i].warning.text);
    }
    self->has_tried_audio = true;
    report_failure(all, kiln_context_finish(&ctx, ok, &err), &err);
}

void update_sound(viewer *self)
{
    const world *all = &self->world;
    if (!self->audio && !kiln_runtime_of(all->scene)->sounds.count) {
        return;
    }
    if (self->heard_scene != all->scene_count) {
        self->heard_scene = all->scene_count;
        load_sounds(self);
    }
    bool is_playing =
        all->is_playing && !all->has_preview && !self->is_muted && self->dialog != PAUSE_DIALOG;
    if (self->audio) {
        kiln_audio_update(self->audio, all->pose, &self->view.camera_to_world, all->time,
                          is_playing ? all->speed : 0);
    }
}
