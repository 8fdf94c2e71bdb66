#include "render/offscreen.h"

#include "base/os/win32.h"

/* From WGL_ARB_create_context and WGL_ARB_create_context_profile. */
enum { MAJOR_VERSION = 0x2091, MINOR_VERSION = 0x2092, PROFILE_MASK = 0x9126, CORE_PROFILE = 1 };
typedef HGLRC WINAPI context_creator(HDC device, HGLRC shared, const int *attributes);

/* Only a current context, of any version, can supply the function that asks for a version. */
static HGLRC create_core_context(HDC device)
{
    static const int attributes[] = {MAJOR_VERSION, 3, MINOR_VERSION, 3, PROFILE_MASK,
                                     CORE_PROFILE,  0};
    kiln_offscreen first = {.display = device, .context = wglCreateContext(device)};
    kiln_offscreen previous;
    HGLRC context = NULL;
    if (!first.context) {
        return NULL;
    }
    if (kiln_offscreen_enter(&first, &previous)) {
        context_creator *create =
            (context_creator *)(kiln_os_function *)wglGetProcAddress("wglCreateContextAttribsARB");
        context = create ? create(device, NULL, attributes) : NULL;
    }
    kiln_offscreen_leave(&first, &previous);
    wglDeleteContext(first.context);
    return context;
}

bool kiln_offscreen_create(kiln_context *ctx, kiln_offscreen *out)
{
    static const PIXELFORMATDESCRIPTOR pixels = {
        .nSize = sizeof pixels,
        .nVersion = 1,
        .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
        .iPixelType = PFD_TYPE_RGBA,
        .cColorBits = 24,
    };
    const WNDCLASSW kind = {.style = CS_OWNDC,
                            .lpfnWndProc = DefWindowProcW,
                            .hInstance = GetModuleHandleW(NULL),
                            .lpszClassName = L"meshkiln offscreen"};
    RegisterClassW(&kind); /* it fails harmlessly from the second time on */
    HWND window = CreateWindowExW(0, kind.lpszClassName, L"", WS_POPUP, 0, 0, 1, 1, NULL, NULL,
                                  kind.hInstance, NULL);
    HDC device = window ? GetDC(window) : NULL;
    bool has_format = device && SetPixelFormat(device, ChoosePixelFormat(device, &pixels), &pixels);
    *out = (kiln_offscreen){device, window, NULL, has_format ? create_core_context(device) : NULL};
    if (!out->context && window) {
        DestroyWindow(window);
    }
    return out->context ||
           kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file("meshkiln"),
                     "rendering needs a desktop session and a graphics driver for OpenGL 3.3. "
                     "\"meshkiln draw\" needs no OpenGL");
}

void kiln_offscreen_destroy(const kiln_offscreen *self)
{
    wglDeleteContext(self->context);
    DestroyWindow(self->draw);
}

bool kiln_offscreen_enter(const kiln_offscreen *self, kiln_offscreen *previous)
{
    *previous = (kiln_offscreen){.display = wglGetCurrentDC(), .context = wglGetCurrentContext()};
    return wglMakeCurrent(self->display, self->context);
}

void kiln_offscreen_leave(const kiln_offscreen *self, const kiln_offscreen *previous)
{
    wglMakeCurrent(previous->context ? previous->display : self->display, previous->context);
}
