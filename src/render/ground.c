/* A soft contact shadow on an invisible ground. The model's depth is drawn from below, and what is
 * higher up gives a wider, fainter shadow. The map is small, so it is blurred on the CPU, which is
 * quicker than compiling a shader for it. */
#include "render/frame.h"

enum { MAP_SIDE = 128, MAP_TEXELS = MAP_SIDE * MAP_SIDE };

/* Half the map's side, and the greatest height that counts, in radii of the view's sphere. */
static const double MAP_REACH = 1.5;
static const double MAX_HEIGHT = 2;

/* Whatever is below a height, in those radii, is blurred over some texels and darkens the ground.
 */
static const struct {
    float height;
    int blur;
    float darkness;
} BANDS[] = {{0.04F, 1, 0.3F}, {0.15F, 3, 0.24F}, {0.5F, 5, 0.18F}, {1.9F, 8, 0.16F}};

/* A box filter along the rows, which writes them as columns. */
static void blur_and_transpose(const float *from, int radius, float *to)
{
    const float weight = 1 / (float)(2 * radius + 1);
    for (int y = 0; y < MAP_SIDE; y++, from += MAP_SIDE) {
        float sum = 0;
        for (int x = -radius; x < MAP_SIDE; x++) {
            sum += x + radius < MAP_SIDE ? from[x + radius] : 0;
            if (x >= 0) {
                to[x * MAP_SIDE + y] = sum * weight;
            }
            sum -= x >= radius ? from[x - radius] : 0;
        }
    }
}

/* `maps` has the heights, the result, and room for two more. */
static void sum_bands(float (*maps)[MAP_TEXELS])
{
    for (size_t band = 0; band < KILN_COUNT_OF(BANDS); band++) {
        for (size_t i = 0; i < MAP_TEXELS; i++) {
            maps[2][i] = maps[0][i] * MAX_HEIGHT < BANDS[band].height ? BANDS[band].darkness : 0;
        }
        for (size_t i = 0; i < 4; i++) {
            blur_and_transpose(maps[2 + i % 2], BANDS[band].blur, maps[3 - i % 2]);
        }
        for (size_t i = 0; i < MAP_TEXELS; i++) {
            maps[1][i] += maps[2][i];
        }
    }
}

/* Leaves the rectangle empty if nothing is dark. */
static void bound_shadow(const float *darkness, float rectangle[4])
{
    int low[2] = {MAP_SIDE, MAP_SIDE};
    int high[2] = {0, 0};
    for (int i = 0; i < MAP_TEXELS; i++) {
        const int at[2] = {i % MAP_SIDE, i / MAP_SIDE};
        for (size_t axis = 0; darkness[i] > 0.5F / UINT8_MAX && axis < 2; axis++) {
            low[axis] = at[axis] < low[axis] ? at[axis] : low[axis];
            high[axis] = at[axis] > high[axis] ? at[axis] : high[axis];
        }
    }
    for (size_t axis = 0; axis < 2; axis++) {
        rectangle[axis] = ((float)low[axis] - 0.5F) / MAP_SIDE;
        rectangle[2 + axis] = ((float)high[axis] + 1.5F) / MAP_SIDE;
    }
}

/* From the map's UVs, and heights from 0 to 1, to the world. */
static kiln_matrix map_to_world(const kiln_render_view *view)
{
    const double reach = MAP_REACH * view->radius;
    return kiln_matrix_of_columns((kiln_vec3){2 * reach, 0, 0}, (kiln_vec3){0, 0, 2 * reach},
                                  (kiln_vec3){0, MAX_HEIGHT * view->radius, 0},
                                  (kiln_vec3){view->centre.x - reach,
                                              view->ground_height - view->radius / 1000,
                                              view->centre.z - reach});
}

/* What is wider than the map is a floor itself, and would only darken all of it. */
static bool casts_on_ground(const render_item *item, const void *user)
{
    const kiln_render_view *view = user;
    return kiln_render_casts_shadow(item, NULL) &&
           (item->box.max.y > view->ground_height + view->radius / 100 ||
            kiln_aabb_radius(item->box) < MAP_REACH * view->radius);
}

static bool is_seen_from_above(const kiln_render_view *view)
{
    return view->camera.orthographic
               ? kiln_column(&view->camera_to_world, 2).y > 0
               : kiln_column(&view->camera_to_world, 3).y > view->ground_height;
}

bool kiln_render_prepare_ground(render_frame *frame, float rectangle[4])
{
    const kiln_render_view *view = frame->view;
    kiln_renderer *renderer = frame->renderer;
    if (!view->has_ground || view->channel || !is_seen_from_above(view)) {
        return true;
    }
    const kiln_matrix clip_to_map =
        kiln_matrix_of_columns((kiln_vec3){0.5, 0, 0}, (kiln_vec3){0, 0.5, 0},
                               (kiln_vec3){0, 0, 0.5}, (kiln_vec3){0.5, 0.5, 0.5});
    kiln_matrix matrix = map_to_world(view);
    matrix = kiln_matrix_multiply(&matrix, &clip_to_map);
    matrix = kiln_matrix_inverse(&matrix);
    kiln_render_floats(&matrix, frame->world_to_clip);
    float(*maps)[MAP_TEXELS] = kiln_alloc_zeroed(&frame->arena, 4, sizeof *maps);
    if (!maps || !kiln_render_clear_depth_map(renderer, GROUND_DEPTH_MAP, MAP_SIDE, MAP_SIDE) ||
        !kiln_render_depth(frame, casts_on_ground, view)) {
        return false;
    }
    glReadPixels(0, 0, MAP_SIDE, MAP_SIDE, GL_DEPTH_COMPONENT, GL_FLOAT, maps[0]);
    sum_bands(maps);
    bound_shadow(maps[1], rectangle);
    kiln_render_start_texture(&renderer->ground_shadow, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, MAP_SIDE, MAP_SIDE, 0, GL_RED, GL_FLOAT, maps[1]);
    return true;
}

/* It is drawn first and without depth, so it never darkens the model. */
bool kiln_render_ground(render_frame *frame, const float rectangle[4])
{
    if (rectangle[0] >= rectangle[2]) {
        return true;
    }
    if (!kiln_render_use(frame, GROUND_PROGRAM)) {
        return false;
    }
    const kiln_render_view *view = frame->view;
    kiln_matrix camera_to_map = map_to_world(view);
    float map_to_clip[16];
    camera_to_map = kiln_matrix_inverse(&camera_to_map);
    camera_to_map = kiln_matrix_multiply(&camera_to_map, &view->camera_to_world);
    kiln_render_project(&camera_to_map, &view->camera, kiln_render_aspect(view), map_to_clip);
    glUniformMatrix4fv(kiln_render_uniform(frame, "map_to_clip"), 1, GL_FALSE, map_to_clip);
    glUniform4fv(kiln_render_uniform(frame, "rectangle"), 1, rectangle);
    kiln_render_bind_texture(0, frame->renderer->ground_shadow, 0);
    glEnable(GL_BLEND);
    kiln_render_draw_unbuffered(frame->renderer, 4);
    return true;
}
