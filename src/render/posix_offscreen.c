#include "render/offscreen.h"

#include "base/os/os.h"

#include <epoxy/egl.h>

static bool fail_missing(kiln_context *ctx, const char *what, const char *packages)
{
    return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file("meshkiln"),
                     "rendering needs %s; on Debian, install %s. \"meshkiln draw\" needs no OpenGL",
                     what, packages);
}

static bool create_on(EGLDisplay display, kiln_offscreen *out)
{
    static const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                        3,
                                        EGL_CONTEXT_MINOR_VERSION,
                                        3,
                                        EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                        EGL_NONE};
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL)) {
        return false;
    }
    EGLenum api = eglQueryAPI();
    *out = (kiln_offscreen){.display = display};
    if (eglBindAPI(EGL_OPENGL_API)) {
        out->context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
        eglBindAPI(api);
    }
    return out->context != EGL_NO_CONTEXT;
}

static bool has_extension(const char *list, const char *name)
{
    return list && kiln_is_among(kiln_span_of(name), list);
}

/* A server has no display, and its default one may be a software driver even if it has a GPU. */
static bool create_on_gpu(kiln_offscreen *out)
{
    enum { MAX_DEVICES = 16 };
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_device_enumeration") ||
        !epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_device_query") ||
        !epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device") ||
        !eglQueryDevicesEXT(MAX_DEVICES, devices, &count)) {
        return false;
    }
    for (EGLint i = 0; i < count; i++) {
        const char *extensions = eglQueryDeviceStringEXT(devices[i], EGL_EXTENSIONS);
        if (!has_extension(extensions, "EGL_MESA_device_software") &&
            create_on(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL), out)) {
            return true;
        }
    }
    return false;
}

/* libepoxy ends the process when a library is missing, so each is looked for first. */
bool kiln_offscreen_create(kiln_context *ctx, kiln_offscreen *out)
{
    if (!kiln_os_open_library("libEGL.so.1")) {
        return fail_missing(ctx, "EGL", "libegl1 and libgl1");
    }
    if (!kiln_os_open_library("libOpenGL.so.0") && !kiln_os_open_library("libGL.so.1")) {
        return fail_missing(ctx, "OpenGL", "libgl1");
    }
    if (!kiln_os_get_env("LIBGL_ALWAYS_SOFTWARE") && create_on_gpu(out)) {
        return true;
    }
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless") &&
        create_on(eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL), out)) {
        return true;
    }
    return create_on(eglGetDisplay(EGL_DEFAULT_DISPLAY), out) ||
           fail_missing(ctx, "a driver for OpenGL 3.3", "libegl-mesa0 and libgl1-mesa-dri");
}

/* The display stays initialised, because other contexts of the process may be using it. */
void kiln_offscreen_destroy(const kiln_offscreen *self)
{
    eglDestroyContext(self->display, self->context);
}

bool kiln_offscreen_enter(const kiln_offscreen *self, kiln_offscreen *previous)
{
    *previous = (kiln_offscreen){eglGetCurrentDisplay(), eglGetCurrentSurface(EGL_DRAW),
                                 eglGetCurrentSurface(EGL_READ), eglGetCurrentContext()};
    return eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, self->context);
}

void kiln_offscreen_leave(const kiln_offscreen *self, const kiln_offscreen *previous)
{
    eglMakeCurrent(previous->context ? previous->display : self->display, previous->draw,
                   previous->read, previous->context);
}

#ifdef __SANITIZE_ADDRESS__
/* The sanitizer's library finds these two only if they are exported. */
KILN_API const char *__lsan_default_suppressions(void);
KILN_API const char *__lsan_default_options(void);

/* Mesa, its compiler and the labels' font libraries leak a little. Leaks of our own still count. */
const char *__lsan_default_suppressions(void)
{
    return "leak:_dri.so\nleak:libgallium\nleak:libLLVM\nleak:libEGL\nleak:libfontconfig\nleak:"
           "libpango\n";
}

/* GCC 12's leak checker guesses the bounds of a loaded driver's thread-local storage, and now and
 * then crashes on a wrong guess. */
const char *__lsan_default_options(void)
{
    return "print_suppressions=0:intercept_tls_get_addr=0";
}
#endif
