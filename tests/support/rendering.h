/* Running `meshkiln render`, and measuring its pictures. */
#ifndef KILN_TESTS_RENDERING_H
#define KILN_TESTS_RENDERING_H

#include "support/command.h"
#include "support/gltf.h"
#include "support/images.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FROM_THE_FRONT "--rotate", "0,0,0"

enum { RENDERED_SIDE = 64 };

/* The picture is RENDERED_SIDE square on a transparent background with no ground, unless the
 * arguments say otherwise.
 */
#define rendered(...) rendered_at(HERE, WORDS(__VA_ARGS__))
picture rendered_at(source_line where, const char *const *arguments);

/* The cells of a sheet, without their labels. Both lists end with NULL. One run is much quicker
 * than many, because most of a run's time goes into starting OpenGL. */
#define rendered_cells(files, ...) rendered_cells_at(HERE, files, WORDS(__VA_ARGS__))
const picture *rendered_cells_at(source_line where, const char *const *files,
                                 const char *const *options);
picture cell_of_sheet(picture sheet, size_t count, size_t index);

typedef struct film {
    size_t count;
    picture *frames; /* each as a browser shows it */
    double seconds;
    bool loops_forever;
} film;

film decode_gif(const char *path);

/* Accessors 1 to 4 hold the positions, normals, UVs and indices of a square that faces +Z and
 * reaches from -1 to 1, with its image upright. */
gltf_draft *gltf_start_square(void);
#define SQUARE_WITH(attributes)                                                                    \
    "'attributes':{'POSITION':1,'NORMAL':2,'TEXCOORD_0':3" attributes "},'indices':4"
#define SQUARE SQUARE_WITH("")

/* Writes the square with a material of these members. Its texture 0 shows `image`, if there is one.
 */
const char *write_square(const char *path, const char *material, blob image);

/* The pixel that linear light becomes, by Khronos PBR Neutral and the sRGB curve. */
uint32_t shown_as(double red, double green, double blue);

int channel_of(uint32_t color, size_t index); /* red is 0, and alpha is 3 */
int brightness_at(picture image, double u, double v);

#define expect_color(actual, expected, tolerance) expect_color_at(HERE, actual, expected, tolerance)
void expect_color_at(source_line where, uint32_t actual, uint32_t expected, int tolerance);

/* Of the pixels that either picture covers, the share that differ by `tolerance` at most. */
double agreement_of(picture a, picture b, int tolerance);

/* What is not transparent in a picture. */
typedef struct coverage {
    size_t count;
    double span; /* the larger of its shares of the width and the height */
    bool touches_border;
    double brightness; /* the mean of each pixel's strongest channel */
} coverage;

coverage coverage_of(picture image);

#endif
