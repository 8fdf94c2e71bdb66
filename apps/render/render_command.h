/* The parts of `meshkiln render`. */
#ifndef MESHKILN_VIEW_RENDER_COMMAND_H
#define MESHKILN_VIEW_RENDER_COMMAND_H

#include "common/job.h"
#include "render/framing.h"

typedef struct render_settings {
    settings common;
    uint32_t size[2];    /* 0: the default */
    float background[4]; /* the first is NaN if it is not given */
    const char *clip;
    const char *camera;
    double time; /* NaN if it is not given, like the first of the next */
    double rotate[3];
    double zoom;
    double fps;
    uint32_t frames;
    bool turntable;
    bool sheet;
    bool scene_lights;
} render_settings;

extern const command render_command;

bool is_gif(const render_settings *given);

/* shots.c: what the options ask to be shown of a scene. */
bool plan_shot(kiln_context *ctx, const render_settings *given, const kiln_scene *scene, shot *out,
               double *seconds);

/* pictures.c */
bool render_pictures(job *self, kiln_format format);

#endif
