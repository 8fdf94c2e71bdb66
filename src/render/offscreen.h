/* An OpenGL 3.3 core context that shows nothing: through EGL, or on Windows in a hidden window. */
#ifndef KILN_RENDER_OFFSCREEN_H
#define KILN_RENDER_OFFSCREEN_H

#include "base/context.h"

/* The handles that eglMakeCurrent() takes. On Windows, `display` is a device context and `draw` its
 * window. */
typedef struct kiln_offscreen {
    void *display, *draw, *read, *context;
} kiln_offscreen;

/* On failure, the error says what to install. */
bool kiln_offscreen_create(kiln_context *ctx, kiln_offscreen *out);
void kiln_offscreen_destroy(const kiln_offscreen *self);

/* Makes the context current. `previous` receives what kiln_offscreen_leave() restores. */
bool kiln_offscreen_enter(const kiln_offscreen *self, kiln_offscreen *previous);
void kiln_offscreen_leave(const kiln_offscreen *self, const kiln_offscreen *previous);

#endif
