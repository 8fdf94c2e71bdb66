#include "render/headless.h"

#include <dlfcn.h>
#include <epoxy/egl.h>
#include <stdlib.h>

static bool refuse(kiln_context *ctx, const char *what, const char *packages)
{
    return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file("meshkiln"),
                     "rendering needs %s; on Debian, install %s. \"meshkiln draw\" needs no OpenGL",
                     what, packages);
}

static bool has_library(const char *name)
{
    return dlopen(name, RTLD_LAZY) != NULL;
}

static bool make_context(EGLDisplay display)
{
    static const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                                    3,
                                    EGL_CONTEXT_MINOR_VERSION,
                                    3,
                                    EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                    EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                    EGL_NONE};
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL) ||
        !eglBindAPI(EGL_OPENGL_API)) {
        return false;
    }
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    return context != EGL_NO_CONTEXT &&
           eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

/* libepoxy ends the process when a library is missing, so each is looked for first. */
bool start_headless(kiln_context *ctx)
{
    if (!has_library("libEGL.so.1")) {
        return refuse(ctx, "EGL", "libegl1 and libgl1");
    }
    if (!has_library("libOpenGL.so.0") && !has_library("libGL.so.1")) {
        return refuse(ctx, "OpenGL", "libgl1");
    }
    if (eglGetCurrentContext() != EGL_NO_CONTEXT) {
        return true; /* from an earlier file of a batch */
    }
    setenv("EGL_LOG_LEVEL", "fatal", 0); /* Mesa complains of each GPU that a server lacks */
    bool is_surfaceless = epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless");
    return (is_surfaceless &&
            make_context(eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL))) ||
           make_context(eglGetDisplay(EGL_DEFAULT_DISPLAY)) ||
           refuse(ctx, "a driver for OpenGL 3.3", "libegl-mesa0 and libgl1-mesa-dri");
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

const char *__lsan_default_options(void);

/* Mesa and its compiler leak a little. Leaks of our own still count. */
const char *__lsan_default_suppressions(void)
{
    return "leak:_dri.so\nleak:libgallium\nleak:libLLVM\nleak:libEGL\n";
}

/* GCC 12's leak checker guesses the bounds of a loaded driver's thread-local storage, and now and
 * then crashes on a wrong guess. */
const char *__lsan_default_options(void)
{
    return "print_suppressions=0:intercept_tls_get_addr=0";
}
#endif
