/* An OpenGL 3.3 core context with no window and no display, through EGL. */
#ifndef MESHKILN_VIEW_HEADLESS_H
#define MESHKILN_VIEW_HEADLESS_H

#include "base/context.h"

/* Makes one current for the rest of the process, or says which package is missing. */
bool start_headless(kiln_context *ctx);

#endif
