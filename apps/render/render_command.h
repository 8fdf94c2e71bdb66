/* The parts of `meshkiln render`. */
#ifndef MESHKILN_APP_RENDER_COMMAND_H
#define MESHKILN_APP_RENDER_COMMAND_H

#include "common/job.h"

typedef struct render_settings {
    settings common;
    uint32_t size[2];    /* 0: the default */
    float background[4]; /* the first is NaN if it is not given */
    const char *clip;
    const char *camera;
    const char *environment;
    double exposure;
    bool ground, no_ground;
    double time;      /* NaN if it is not given */
    double rotate[3]; /* the first is NaN if it is not given */
    double zoom;
    double fps;
    uint32_t frames;
    bool turntable;
    bool sheet;
    bool scene_lights;
} render_settings;

extern const command render_command;

bool is_gif(const render_settings *given);

/* Whether the options or the output's name ask for more than one frame. */
bool is_animated(const render_settings *given);

/* Whether a sheet shows the clips of the merged inputs, however many there are. */
bool wants_all_clips(const render_settings *given);

/* pictures.c */
bool render_pictures(job *self, kiln_format format);

#endif
