/* An OpenGL 3.3 core context with no window and no display, through EGL. */
#ifndef KILN_RENDER_EGL_H
#define KILN_RENDER_EGL_H

#include "base/context.h"

/* The handles that eglMakeCurrent() takes. */
typedef struct kiln_egl {
    void *display, *draw, *read, *context;
} kiln_egl;

/* On failure, the error names the missing package. */
bool kiln_egl_create(kiln_context *ctx, kiln_egl *out);
void kiln_egl_destroy(const kiln_egl *egl);

/* Makes the context current. `previous` receives what kiln_egl_leave() restores. */
bool kiln_egl_enter(const kiln_egl *egl, kiln_egl *previous);
void kiln_egl_leave(const kiln_egl *egl, const kiln_egl *previous);

#endif
