/* Pango shapes text in any script, with the system's fonts. It is loaded only for a sheet, and
 * without it a small built-in font draws ASCII. */
#include "label.h"

#include "base/encoding.h"
#include "base/os/os.h"

#include <math.h>
#include <stb/stb_easy_font.h>

/* Cairo's and Pango's values. */
enum { FORMAT_A8 = 2, ALIGN_CENTER = 1, ELLIPSIZE_MIDDLE = 2, UNITS_PER_PIXEL = 1024 };

enum { ASCII_HEIGHT = 14, MAX_ASCII_LENGTH = 120, QUADS_PER_LETTER = 16 };

#define PANGO_FUNCTIONS(X)                                                                         \
    X(void *, cairo_image_surface_create, (int, int, int))                                         \
    X(uint8_t *, cairo_image_surface_get_data, (void *))                                           \
    X(int, cairo_image_surface_get_stride, (void *))                                               \
    X(void, cairo_surface_flush, (void *))                                                         \
    X(void, cairo_surface_destroy, (void *))                                                       \
    X(void *, cairo_create, (void *))                                                              \
    X(void, cairo_move_to, (void *, double, double))                                               \
    X(void, cairo_destroy, (void *))                                                               \
    X(void *, pango_cairo_create_layout, (void *))                                                 \
    X(void, pango_cairo_show_layout, (void *, void *))                                             \
    X(void *, pango_font_description_from_string, (const char *))                                  \
    X(void, pango_font_description_set_absolute_size, (void *, double))                            \
    X(void, pango_font_description_free, (void *))                                                 \
    X(void, pango_layout_set_font_description, (void *, const void *))                             \
    X(void, pango_layout_set_text, (void *, const char *, int))                                    \
    X(void, pango_layout_set_width, (void *, int))                                                 \
    X(void, pango_layout_set_alignment, (void *, int))                                             \
    X(void, pango_layout_set_auto_dir, (void *, int))                                              \
    X(void, pango_layout_set_ellipsize, (void *, int))                                             \
    X(int, pango_layout_get_baseline, (void *))                                                    \
    X(int, pango_layout_get_unknown_glyphs_count, (void *))                                        \
    X(void, g_object_unref, (void *))

#ifdef _WIN32
#define PANGO_ADVICE "on Windows, labels are ASCII"
#else
#define PANGO_ADVICE "on Debian, install libpangocairo-1.0-0"
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define DECLARE(result, name, parameters) result(*name) parameters;
#define LOAD(result, name, parameters)                                                             \
    out->name = (result(*) parameters)kiln_os_find_function(library, #name);                       \
    found &= out->name != NULL;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct pango {
    PANGO_FUNCTIONS(DECLARE)
} pango;

static bool load_pango(pango *out)
{
    void *library = kiln_os_open_library("libpangocairo-1.0.so.0");
    bool found = true;
    if (!library) {
        return false;
    }
    PANGO_FUNCTIONS(LOAD)
    return found;
}

/* Returns how many characters no font has. */
static int draw_with_pango(const pango *api, const char *text, int width, int height, uint8_t *mask)
{
    void *surface = api->cairo_image_surface_create(FORMAT_A8, width, height);
    void *cairo = api->cairo_create(surface);
    void *layout = api->pango_cairo_create_layout(cairo);
    void *font = api->pango_font_description_from_string("sans");
    api->pango_font_description_set_absolute_size(font, round(0.66 * height) * UNITS_PER_PIXEL);
    api->pango_layout_set_font_description(layout, font);
    api->pango_layout_set_width(layout, width * UNITS_PER_PIXEL);
    api->pango_layout_set_alignment(layout, ALIGN_CENTER);
    api->pango_layout_set_ellipsize(layout, ELLIPSIZE_MIDDLE);
    api->pango_layout_set_auto_dir(layout, false); /* an extension stays on the right */
    api->pango_layout_set_text(layout, text, -1);
    double baseline = (double)api->pango_layout_get_baseline(layout) / UNITS_PER_PIXEL;
    api->cairo_move_to(cairo, 0, round(0.73 * height - baseline));
    api->pango_cairo_show_layout(cairo, layout);
    api->cairo_surface_flush(surface);
    const uint8_t *rows = api->cairo_image_surface_get_data(surface);
    const size_t stride = (size_t)api->cairo_image_surface_get_stride(surface);
    for (size_t y = 0; rows && y < (size_t)height; y++) {
        memcpy(mask + y * (size_t)width, rows + y * stride, (size_t)width);
    }
    int unknown = api->pango_layout_get_unknown_glyphs_count(layout);
    api->pango_font_description_free(font);
    api->g_object_unref(layout);
    api->cairo_destroy(cairo);
    api->cairo_surface_destroy(surface);
    return unknown;
}

/* Keeps the end of the text, in place, with a "?" for each other character. Returns how many those
 * are. */
static int reduce_to_ascii(char *text)
{
    const size_t length = strlen(text);
    const char *from = text + (length > MAX_ASCII_LENGTH ? length - MAX_ASCII_LENGTH : 0);
    int unknown = 0;
    for (; *from; from++) {
        bool is_ascii = *from >= ' ' && *from <= '~';
        if ((*from & 0xC0) != 0x80) {
            unknown += !is_ascii;
            *text++ = (char)(is_ascii ? *from : '?');
        }
    }
    *text = '\0';
    return unknown;
}

static bool draw_ascii(kiln_arena *arena, char *text, size_t width, size_t height, uint8_t *mask)
{
    struct corner {
        float x, y, z;
        uint8_t color[4];
    }(*quads)[4] = kiln_alloc(arena, (size_t)MAX_ASCII_LENGTH * QUADS_PER_LETTER, sizeof *quads);
    const size_t size = sizeof *quads * MAX_ASCII_LENGTH * QUADS_PER_LETTER;
    const size_t scale = height / ASCII_HEIGHT;
    if (!quads) {
        return false;
    }
    while (*text && (size_t)stb_easy_font_width(text) * scale > width) {
        text++;
    }
    const size_t left = (width - (size_t)stb_easy_font_width(text) * scale) / 2;
    const size_t top = (height - ASCII_HEIGHT * scale) / 2;
    const int count = stb_easy_font_print(0, 3, text, NULL, quads, (int)size);
    for (int i = 0; i < count; i++) {
        const struct corner *from = &quads[i][0];
        const struct corner *to = &quads[i][2];
        for (size_t y = top + (size_t)from->y * scale;
             y < top + (size_t)to->y * scale && y < height; y++) {
            for (size_t x = left + (size_t)from->x * scale;
                 x < left + (size_t)to->x * scale && x < width; x++) {
                mask[y * width + x] = UINT8_MAX;
            }
        }
    }
    kiln_release(arena, quads, size);
    return true;
}

bool draw_label(kiln_context *ctx, const char *text, uint32_t width, uint32_t height, uint8_t *mask)
{
    enum { MAX_LENGTH = 1000 };
    const size_t length = strlen(text);
    char *copy = kiln_span_copy(
        &ctx->scratch,
        kiln_span_from(kiln_span_of(text), length > MAX_LENGTH ? length - MAX_LENGTH : 0));
    if (!copy) {
        return false;
    }
    kiln_make_printable(copy);
    pango api;
    const bool has_pango = load_pango(&api);
    int unknown = has_pango ? draw_with_pango(&api, copy, (int)width, (int)height, mask)
                            : reduce_to_ascii(copy);
    kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file("meshkiln"), NULL, unknown > 0,
                    "the label \"%.200s\" has characters that cannot be drawn; %s", text,
                    has_pango ? "on Debian, install fonts-noto" : PANGO_ADVICE);
    return has_pango || draw_ascii(&ctx->scratch, copy, width, height, mask);
}
