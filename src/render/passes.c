/* One frame: shadow maps, the sky and the ground, then opaque, transmissive and blended surfaces.
 */
#include "render/frame.h"

void kiln_render_project(const kiln_matrix *camera_to_world, const kiln_camera *camera,
                         double aspect, float out[16])
{
    kiln_matrix to_camera = kiln_matrix_inverse(camera_to_world);
    double height = camera->orthographic ? camera->half_height : tan(camera->vertical_fov / 2.0);
    double near = camera->near_plane;
    double far = camera->far_plane;
    for (size_t column = 0; column < 4; column++, out += 4) {
        const double *from = to_camera.m + 4 * column;
        out[0] = (float)(from[0] / (height * aspect));
        out[1] = (float)(from[1] / height);
        out[2] =
            (float)((camera->orthographic ? 2 * from[2] + (far + near) * from[3]
                                          : (far + near) * from[2] + 2 * far * near * from[3]) /
                    (near - far));
        out[3] = (float)(camera->orthographic ? from[3] : -from[2]);
    }
}

/* A blended built-in material is in two passes: first for its opaque parts, then for the rest. */
static bool is_in_pass(const render_item *item, render_pass pass)
{
    if (item->layer == TRANSMISSIVE_LAYER) {
        return pass == FRONT_GLASS_PASS ||
               (pass == BACK_GLASS_PASS && !item->material->is_single_sided);
    }
    if (item->layer >= BLENDED_LAYER) {
        return pass == BLEND_PASS || (pass == OPAQUE_PASS && !item->material->shader);
    }
    return pass == OPAQUE_PASS;
}

static bool has_pass(const render_frame *frame, render_pass pass)
{
    for (size_t i = 0; i < frame->items.count; i++) {
        if (is_in_pass(&frame->items.items[i], pass)) {
            return true;
        }
    }
    return false;
}

/* Draws the pass's items among those from `start` up to `end`. */
static bool draw_pass(render_frame *frame, render_pass pass, size_t start, size_t end)
{
    bool ok = true;
    kiln_render_start_pass(frame, pass);
    for (size_t i = start; ok && i < end;) {
        render_batch batch = kiln_render_batch_at(frame, i);
        batch.count = batch.count < end - i ? batch.count : end - i;
        i += batch.count;
        if (!is_in_pass(batch.first, pass)) {
            continue;
        }
        if (!batch.first->material->shader) {
            ok = kiln_render_surface(frame, batch, pass);
            continue;
        }
        ok = kiln_render_custom(frame, batch);
        GLuint program = frame->program; /* whose blocks the next batch may share */
        kiln_render_start_pass(frame, pass);
        frame->program = program;
        frame->surface.source = NULL;
    }
    return ok;
}

/* Makes the frame so far what transmissive surfaces show. */
static bool capture_backdrop(render_frame *frame)
{
    kiln_renderer *renderer = frame->renderer;
    if (!kiln_render_bind_backdrop(renderer) || !kiln_render_use(frame, BACKDROP_PROGRAM)) {
        return false;
    }
    glUniform1i(kiln_render_uniform(frame, "is_opaque"), frame->view->background[3] == 1);
    glUniform1f(kiln_render_uniform(frame, "exposure"), (float)exp2(frame->view->exposure));
    kiln_render_bind_texture(0, renderer->target.resolved_color, 0);
    glDisable(GL_BLEND);
    kiln_render_draw_unbuffered(renderer, 3);
    glBindTexture(GL_TEXTURE_2D, renderer->target.backdrop);
    glGenerateMipmap(GL_TEXTURE_2D);
    return kiln_render_bind_frame(renderer, frame->view->size, frame->supersamples);
}

/* Returns the index of the first blended item that is in front of all glass. */
static size_t first_before_glass(const render_frame *frame)
{
    double nearest = INFINITY;
    size_t index = 0;
    for (; index < frame->items.count; index++) {
        const render_item *item = &frame->items.items[index];
        if (item->layer == TRANSMISSIVE_LAYER) {
            nearest = item->distance;
        } else if (item->layer == TOP_LAYER ||
                   (item->layer == BLENDED_LAYER && item->distance <= nearest)) {
            break;
        }
    }
    return index;
}

/* Glass shows opaque surfaces, the blended ones behind it, and the backs of other glass. */
static bool draw_surfaces(render_frame *frame, bool has_glass)
{
    const size_t count = frame->items.count;
    const size_t split = has_glass ? first_before_glass(frame) : 0;
    if (!draw_pass(frame, OPAQUE_PASS, 0, count) || !draw_pass(frame, BLEND_PASS, 0, split)) {
        return false;
    }
    for (render_pass pass = BACK_GLASS_PASS; has_glass && pass <= FRONT_GLASS_PASS; pass++) {
        if (has_pass(frame, pass) &&
            !(capture_backdrop(frame) && draw_pass(frame, pass, 0, count))) {
            return false;
        }
    }
    return draw_pass(frame, BLEND_PASS, split, count);
}

/* A window ignores what a shader leaves in alpha, and so must a picture with an opaque background.
 */
static void make_opaque(void)
{
    glClearColor(0, 0, 0, 1);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

static bool draw_frame(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    const float *back = view->background;
    float ground[4] = {0};
    kiln_render_start_pass(frame, DEPTH_PASS);
    glPointSize(1 + (float)view->size[1] / 256);
    if (!kiln_render_gather_lights(frame) || !kiln_render_list_items(frame) ||
        !kiln_render_weigh_frame(frame) || !kiln_render_shadows(frame) ||
        !kiln_render_prepare_ground(frame, ground) ||
        !kiln_render_bind_frame(frame->renderer, view->size, frame->supersamples)) {
        return false;
    }
    kiln_render_project(&view->camera_to_world, &view->camera, kiln_render_aspect(view),
                        frame->world_to_clip);

    glPointSize((frame->supersamples ? 2.0F : 1.0F) * (1 + (float)view->size[1] / 256));

    /* backdrop.frag tells the background by its alpha. */
    const bool has_glass = has_pass(frame, FRONT_GLASS_PASS);
    const bool is_opaque = back[3] == 1;
    glClearColor(back[0] * back[3], back[1] * back[3], back[2] * back[3],
                 has_glass && is_opaque ? 0 : back[3]);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (!kiln_render_sky(frame) || !kiln_render_ground(frame, ground) ||
        !draw_surfaces(frame, has_glass)) {
        return false;
    }
    if (is_opaque && (frame->scene_file || has_glass)) {
        make_opaque();
    }
    return kiln_render_check(frame->renderer, "draw");
}

static void move_origin(kiln_matrix *matrices, size_t count, kiln_vec3 origin)
{
    for (size_t i = 0; i < count; i++) {
        kiln_vec3_store(kiln_subtract(kiln_column(&matrices[i], 3), origin), matrices[i].m + 12);
    }
}

/* Moves the origin to the middle of the view, because the GPU's floats are too coarse far from it,
 * as in a survey's coordinates. The shift is itself a float, so vertices take it exactly. */
static bool recentre(render_frame *frame, kiln_render_view *view)
{
    const kiln_vec3 origin = {(float)view->centre.x, (float)view->centre.y, (float)view->centre.z};
    for (size_t i = 0; i < frame->instance_count; i++) {
        kiln_pose *pose = kiln_duplicate(&frame->arena, frame->instances[i].pose, 1, sizeof *pose);
        if (!pose) {
            return false;
        }
        pose->world = kiln_duplicate(&frame->arena, pose->world, pose->scene->node_count,
                                     sizeof *pose->world);
        if (!pose->world) {
            return false;
        }
        move_origin(pose->world, pose->scene->node_count, origin);
        frame->instances[i].pose = pose;
    }
    move_origin(&view->camera_to_world, 1, origin);
    view->centre = kiln_subtract(view->centre, origin);
    view->ground_height -= origin.y;
    return true;
}

bool kiln_render(kiln_renderer *renderer, const kiln_instance *instances, size_t count,
                 const kiln_render_view *view)
{
    kiln_render_view moved_view = *view;
    render_frame frame = {.renderer = renderer,
                          .instance_count = count,
                          .view = &moved_view,
                          .arena = {.budget = renderer->ctx->scratch.budget}};
    bool has_shaders = false;
    frame.instances = kiln_duplicate(&frame.arena, instances, count, sizeof *instances);
    for (size_t i = count; frame.instances && i-- > 0;) {
        const kiln_runtime *runtime = kiln_runtime_of(instances[i].model->scene);
        if (runtime) {
            frame.scene_file = &frame.instances[i];
            has_shaders |= runtime->shaders.count > 0;
        }
    }
    renderer->stats.draw_count = 0;

    /* Custom shaders need true world coordinates. */
    bool ok =
        frame.instances && (has_shaders || recentre(&frame, &moved_view)) && draw_frame(&frame);
    glActiveTexture(GL_TEXTURE0);
    glBindSampler(0, 0); /* the window's panels use that unit too */
    kiln_arena_free(&frame.arena);
    return ok;
}
