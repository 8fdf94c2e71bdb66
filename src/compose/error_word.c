/* The placeholder for a model that is missing or broken. */
#include "compose/compose.h"

#include <meshkiln/build.h>

/* clang-format off */
static const char ROWS[][32] = {
    "##### ####  ####   ###  #### ",
    "#     #   # #   # #   # #   #",
    "#     #   # #   # #   # #   #",
    "####  ####  ####  #   # #### ",
    "#     # #   # #   #   # # #  ",
    "#     #  #  #  #  #   # #  # ",
    "##### #   # #   #  ###  #   #",
};
/* clang-format on */

enum { MAX_BLOCKS = sizeof ROWS / 2 };

static const float CELL = 0.1F;

kiln_scene *kiln_make_error_word(void)
{
    static const uint32_t sides[] = {0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4,
                                     2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5};
    float corners[MAX_BLOCKS][8][3];
    uint32_t indices[MAX_BLOCKS][24];
    uint32_t sizes[MAX_BLOCKS * 6];
    uint32_t count = 0;
    for (size_t y = 0; y < KILN_COUNT_OF(ROWS); y++) {
        for (size_t x = strspn(ROWS[y], " "); ROWS[y][x]; x += strspn(ROWS[y] + x, " "), count++) {
            size_t width = strspn(ROWS[y] + x, "#");
            size_t rows_below = KILN_COUNT_OF(ROWS) - 1 - y;
            for (size_t i = 0; i < 8; i++) {
                corners[count][i][0] = CELL * ((float)(x + (i & 1) * width) - 14.5F);
                corners[count][i][1] = CELL * (float)(rows_below + (i >> 1 & 1));
                corners[count][i][2] = i >> 2 ? CELL : -CELL;
            }
            for (size_t i = 0; i < KILN_COUNT_OF(sides); i++) {
                indices[count][i] = 8 * count + sides[i];
                sizes[6 * (size_t)count + i / 4] = 4;
            }
            x += width;
        }
    }
    const kiln_polygons blocks = {.name = "ERROR",
                                  .positions = (const float *)corners,
                                  .face_sizes = sizes,
                                  .indices = (const uint32_t *)indices,
                                  .vertex_count = 8 * count,
                                  .face_count = 6 * count};
    kiln_scene *scene = kiln_scene_create(NULL);
    if (!scene || kiln_add_node(scene, "ERROR", KILN_NONE) == KILN_NONE ||
        (scene->nodes->mesh = kiln_add_mesh(scene, &blocks, KILN_NONE, NULL)) == KILN_NONE) {
        kiln_scene_free(scene);
        return NULL;
    }
    return scene;
}
