#include "support/rendering.h"

#include <gif_lib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHEET_GAP = 2, LABEL_HEIGHT = 14 };

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words[count]) {
        count++;
    }
    return count;
}

static const char *const *joined(const char *const *first, const char *const *second)
{
    size_t count = count_words(first);
    const char **all = allocate(count + count_words(second) + 1, sizeof *all);
    memcpy(all, first, count * sizeof *all);
    memcpy(all + count, second, count_words(second) * sizeof *all);
    return all;
}

picture rendered_at(source_line where, const char *const *arguments)
{
    const char *const *usual = WORDS(MESHKILN_COMMAND, "render", "-o", "-", "--background",
                                     "transparent", "--size", text_of("%d", RENDERED_SIDE));
    bool has_ground = false;
    for (size_t i = 0; arguments[i]; i++) {
        has_ground |= strcmp(arguments[i], "--ground") == 0;
    }
    usual = has_ground ? usual : joined(usual, WORDS("--no-ground"));
    run_result run = run_program((run_setup){0}, joined(usual, arguments));
    return decode_png(expect_exit_at(where, run, 0, "").out);
}

picture cell_of_sheet(picture sheet, size_t count, size_t index)
{
    const size_t side = RENDERED_SIDE;
    size_t columns = (size_t)ceil(sqrt((double)count));
    assert_int_equal(sheet.width, columns * (side + SHEET_GAP) - SHEET_GAP);
    assert_int_equal(sheet.height, (count + columns - 1) / columns * (side + LABEL_HEIGHT));
    const uint32_t *corner = sheet.pixels + index / columns * (side + LABEL_HEIGHT) * sheet.width +
                             index % columns * (side + SHEET_GAP);
    uint32_t *pixels = allocate(side * side, sizeof *pixels);
    for (size_t y = 0; y < side; y++) {
        memcpy(pixels + y * side, corner + y * sheet.width, side * sizeof *pixels);
    }
    return (picture){RENDERED_SIDE, RENDERED_SIDE, pixels};
}

const picture *rendered_cells_at(source_line where, const char *const *files,
                                 const char *const *options)
{
    size_t count = count_words(files);
    picture sheet = rendered_at(where, joined(files, joined(WORDS("--sheet"), options)));
    picture *cells = allocate(count, sizeof *cells);
    for (size_t i = 0; i < count; i++) {
        cells[i] = cell_of_sheet(sheet, count, i);
    }
    return cells;
}

static void close_gif(void *gif)
{
    DGifCloseFile(gif, NULL);
}

/* Paints a frame over the canvas, and returns a copy of it before the frame is disposed of. */
static picture show_frame(const GifFileType *gif, const SavedImage *frame,
                          const GraphicsControlBlock *control, uint32_t *canvas)
{
    const GifImageDesc *area = &frame->ImageDesc;
    const ColorMapObject *map = area->ColorMap ? area->ColorMap : gif->SColorMap;
    size_t count = (size_t)gif->SWidth * (size_t)gif->SHeight;
    uint32_t *shown = memcpy(allocate(count, sizeof *shown), canvas, count * sizeof *shown);
    assert_int_not_equal(control->DisposalMode, DISPOSE_PREVIOUS);
    for (int i = 0; i < area->Width * area->Height; i++) {
        int at = (area->Top + i / area->Width) * gif->SWidth + area->Left + i % area->Width;
        GifColorType color = map->Colors[frame->RasterBits[i]];
        if (frame->RasterBits[i] != control->TransparentColor) {
            shown[at] = (uint32_t)color.Red << 24 | (uint32_t)color.Green << 16 |
                        (uint32_t)color.Blue << 8 | UINT8_MAX;
        }
        canvas[at] = control->DisposalMode == DISPOSE_BACKGROUND ? 0 : shown[at];
    }
    return (picture){(uint32_t)gif->SWidth, (uint32_t)gif->SHeight, shown};
}

film decode_gif(const char *path)
{
    static const char endless[] = "NETSCAPE2.0\3\1\0\0";
    GifFileType *gif = keep(DGifOpenFileName(path, NULL), close_gif);
    assert_int_equal(DGifSlurp(gif), GIF_OK);
    blob file = read_blob(path);
    film result = {.count = (size_t)gif->ImageCount,
                   .frames = allocate((size_t)gif->ImageCount, sizeof(picture)),
                   .loops_forever = memmem(file.data, file.size, endless, sizeof endless) != NULL};
    uint32_t *canvas = allocate((size_t)gif->SWidth * (size_t)gif->SHeight, sizeof *canvas);
    for (int i = 0; i < gif->ImageCount; i++) {
        GraphicsControlBlock control;
        assert_int_equal(DGifSavedExtensionToGCB(gif, i, &control), GIF_OK);
        result.frames[i] = show_frame(gif, &gif->SavedImages[i], &control, canvas);
        result.seconds += control.DelayTime / 100.0;
    }
    return result;
}

gltf_draft *gltf_start_square(void)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "VEC3", -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0);
    gltf_add_floats(draft, "VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    gltf_add_floats(draft, "VEC2", 0, 1, 1, 1, 1, 0, 0, 0);
    gltf_add(draft, AS_UBYTE, "SCALAR", "", 0, 1, 2, 0, 2, 3);
    return draft;
}

const char *write_square(const char *path, const char *material, blob image)
{
    const char *texture = image.data ? text_of(",'textures':[{'source':0}],'images':[{'uri':'%s'}]",
                                               write_blob(text_of("%s.png", path), image))
                                     : "";
    const char *members =
        text_of(GLTF_SHOWING(SQUARE ",'material':0") ",'materials':[{%s}]%s", material, texture);
    return write_text(path, gltf_text(gltf_start_square(), members));
}

int channel_of(uint32_t color, size_t index)
{
    return (int)(color >> (24 - 8 * index) & UINT8_MAX);
}

uint32_t shown_as(double red, double green, double blue)
{
    const double light[] = {red, green, blue};
    const double low = fmin(fmin(red, green), blue);
    const double offset = low < 0.08 ? low - 6.25 * low * low : 0.04;
    const double peak = fmax(fmax(red, green), blue) - offset;
    const double new_peak = 1 - 0.24 * 0.24 / (peak + 0.24 - 0.76);
    const double whiteness = 1 - 1 / (0.15 * (peak - new_peak) + 1);
    uint32_t color = 0;
    for (size_t i = 0; i < 3; i++) {
        double value = light[i] - offset;
        if (peak >= 0.76) {
            value = value * new_peak / peak * (1 - whiteness) + new_peak * whiteness;
        }
        value = value <= 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
        color = color << 8 | (uint32_t)lround(UINT8_MAX * value);
    }
    return color << 8 | UINT8_MAX;
}

static int strongest_of(uint32_t color)
{
    return (int)fmax(fmax(channel_of(color, 0), channel_of(color, 1)), channel_of(color, 2));
}

int brightness_at(picture image, double u, double v)
{
    return strongest_of(pixel_at(image, u, v));
}

static bool are_alike(uint32_t a, uint32_t b, int tolerance)
{
    bool alike = true;
    for (size_t i = 0; i < 4; i++) {
        alike = alike && abs(channel_of(a, i) - channel_of(b, i)) <= tolerance;
    }
    return alike;
}

void expect_color_at(source_line where, uint32_t actual, uint32_t expected, int tolerance)
{
    if (!are_alike(actual, expected, tolerance)) {
        fail_at(where, "the colour is %08X, but should be within %d of %08X", actual, tolerance,
                expected);
    }
}

double agreement_of(picture a, picture b, int tolerance)
{
    assert_true(a.width == b.width && a.height == b.height);
    double covered = 0;
    double alike = 0;
    for (size_t i = 0; i < (size_t)a.width * a.height; i++) {
        if (channel_of(a.pixels[i] | b.pixels[i], 3)) {
            covered++;
            alike += are_alike(a.pixels[i], b.pixels[i], tolerance);
        }
    }
    assert_true(covered > 0);
    return alike / covered;
}

coverage coverage_of(picture image)
{
    coverage result = {0};
    const double sides[] = {image.width, image.height};
    double least[] = {INFINITY, INFINITY};
    double most[] = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < image.width * image.height; i++) {
        if (!channel_of(image.pixels[i], 3)) {
            continue;
        }
        const uint32_t place[] = {i % image.width, i / image.width};
        result.count++;
        result.brightness +=
            (strongest_of(image.pixels[i]) - result.brightness) / (double)result.count;
        for (size_t axis = 0; axis < 2; axis++) {
            least[axis] = fmin(least[axis], place[axis]);
            most[axis] = fmax(most[axis], place[axis]);
            result.span = fmax(result.span, (most[axis] - least[axis] + 1) / sides[axis]);
            result.touches_border |= least[axis] == 0 || most[axis] == sides[axis] - 1;
        }
    }
    return result;
}
