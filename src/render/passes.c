/* One picture: the sun's shadows, what is solid, then what is see-through from back to front. */
#include "render/frame.h"

/* In a blended material, alpha from here up counts as solid and hides what is behind it. That
 * keeps hair and leaves right without sorting their triangles. */
static const float OPAQUE_ALPHA = 0.98F;

typedef enum pass { SHADOW_PASS, OPAQUE_PASS, BLEND_PASS } pass;

void kiln_render_project(const kiln_matrix *placement, const kiln_camera *camera, double aspect,
                         float out[16])
{
    kiln_matrix to_camera = kiln_matrix_inverse(placement);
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

static GLint uniform(const render_frame *frame, const char *name)
{
    return glGetUniformLocation(frame->program, name);
}

static bool use_program(render_frame *frame, uint32_t variant)
{
    GLuint program = kiln_render_program(frame->renderer, variant);
    if (!program || program == frame->program) {
        return program != 0;
    }
    bool is_parallel = frame->view->camera.orthographic;
    float eye[4] = {[3] = (float)!is_parallel};
    kiln_vec3_store_floats(kiln_column(&frame->view->camera_to_world, is_parallel ? 2 : 3), eye);
    glUseProgram(frame->program = program);
    glUniformMatrix4fv(uniform(frame, "world_to_clip"), 1, GL_FALSE,
                       variant & FOR_SHADOWS ? frame->world_to_shadow : frame->world_to_clip);
    glUniformMatrix4fv(uniform(frame, "world_to_shadow"), 1, GL_FALSE, frame->world_to_shadow);
    glUniform1f(uniform(frame, "shadow_texel"), frame->shadow_texel);
    glUniform4fv(uniform(frame, "eye"), 1, eye);
    glUniform3fv(uniform(frame, "sky"), 1, frame->lighting.sky);
    glUniform3fv(uniform(frame, "ground"), 1, frame->lighting.ground);
    glUniform3fv(uniform(frame, "sky_up"), 1, frame->lighting.up);
    glUniform1i(uniform(frame, "light_count"), frame->lighting.count);
    glUniform4fv(uniform(frame, "lights"), 3 * frame->lighting.count, frame->lighting.lights[0]);
    return true;
}

static void use_material(const render_frame *frame, const render_material *material, pass which)
{
    const kiln_material *source = material->source;
    float lowest = which == SHADOW_PASS ? 0.5F : OPAQUE_ALPHA;
    lowest = source->alpha_mode == KILN_ALPHA_MASK ? source->alpha_cutoff : lowest;
    glUniform2f(uniform(frame, "alpha_range"), which == BLEND_PASS ? 0 : lowest,
                which == BLEND_PASS ? OPAQUE_ALPHA : 2);
    glUniform4fv(uniform(frame, "base_color"), 1, source->base_color);
    glUniform3f(uniform(frame, "factors"), source->metallic, source->roughness,
                (float)(which == BLEND_PASS));
    glUniform3fv(uniform(frame, "emissive"), 1, source->emissive);
    glUniform4fv(uniform(frame, "placements"), 2 * RENDER_MAP_COUNT, material->placements[0]);
    glUniform4fv(uniform(frame, "channels"), RENDER_MAP_COUNT, material->channels[0]);
    for (GLuint i = 0; i < RENDER_MAP_COUNT; i++) {
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, material->textures[i]);
        glBindSampler(i, material->samplers[i]);
    }
}

static uint32_t variant_of(const render_item *item, pass which)
{
    const uint32_t for_coverage = 1U << RENDER_BASE | 1U << RENDER_OPACITY | WITH_ALPHA_TEST;
    const kiln_mesh *mesh = &item->instance->model->scene->meshes[item->mesh];
    uint32_t variant = item->material->variant & ~(mesh->tangents ? 0 : 1U << RENDER_NORMAL);
    variant |= mesh->normals ? WITH_NORMALS : 0U;
    variant |= mesh->primitives[item->primitive].topology == KILN_TRIANGLES ? 0U : WITHOUT_LIGHT;
    if (which == SHADOW_PASS) {
        variant = FOR_SHADOWS | (variant & WITH_ALPHA_TEST ? variant & for_coverage : 0);
    }
    return variant | kiln_render_deformation_variant(item);
}

/* Backs show too, since files often wind their faces wrongly. But they lie a little deeper, because
 * SketchUp writes each side of a wall as a face of its own. What is see-through shows them first.
 */
static void draw_sides(const render_frame *frame, render_batch batch, pass which)
{
    for (int i = 0; i < 2; i++) {
        bool is_back = (i == 0) == (which == BLEND_PASS);
        glCullFace(is_back ? GL_FRONT : GL_BACK);
        glPolygonOffset(is_back ? 0.25F : 0, is_back ? 16 : 0);
        kiln_render_draw_batch(frame, batch);
    }
}

static bool draw_plain(render_frame *frame, render_batch batch, pass which)
{
    const render_item *item = batch.first;
    const kiln_mesh *mesh = &item->instance->model->scene->meshes[item->mesh];
    if (!use_program(frame, variant_of(item, which))) {
        return false;
    }
    use_material(frame, item->material, which);
    kiln_render_bind_batch(frame, batch);
    if (which == SHADOW_PASS || mesh->primitives[item->primitive].topology != KILN_TRIANGLES) {
        kiln_render_draw_batch(frame, batch);
    } else {
        draw_sides(frame, batch, which);
    }
    return true;
}

static void set_state(pass which)
{
    glEnable(GL_DEPTH_TEST);
    glDepthMask(which != BLEND_PASS);
    (which == BLEND_PASS ? glEnable : glDisable)(GL_BLEND);
    (which == SHADOW_PASS ? glDisable : glEnable)(GL_CULL_FACE);
    (which == SHADOW_PASS ? glDisable : glEnable)(GL_POLYGON_OFFSET_FILL);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
}

static bool draw_pass(render_frame *frame, pass which)
{
    bool ok = true;
    frame->program = 0;
    set_state(which);
    for (size_t i = 0; ok && i < frame->items.count;) {
        render_batch batch = kiln_render_batch_at(frame, i);
        bool is_blended = batch.first->layer >= TRANSPARENT_LAYER;
        if (which == SHADOW_PASS) {
            ok = !kiln_render_casts_shadow(batch.first) || draw_plain(frame, batch, which);
        } else if (!batch.first->material->shader) {
            ok = (which == BLEND_PASS && !is_blended) || draw_plain(frame, batch, which);
        } else if (is_blended == (which == BLEND_PASS)) {
            ok = kiln_render_custom(frame, batch);
            set_state(which);
        }
        i += batch.count;
    }
    return ok;
}

/* A scene file's things move without end, so its shadows follow them. */
static bool draw_shadows(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    const kiln_aabb box = frame->scene_file ? kiln_render_shadow_box(frame) : kiln_aabb_empty();
    const kiln_vec3 centre = frame->scene_file ? kiln_aabb_centre(box) : view->centre;
    const double radius = frame->scene_file ? kiln_aabb_radius(box) : view->radius;
    GLsizei size = view->size[0] <= 640 && view->size[1] <= 640 ? 1024 : 2048;
    kiln_vec3 direction = kiln_vec3_of_floats(frame->lighting.lights[0]);
    kiln_matrix sun = kiln_matrix_look_at(kiln_add(centre, kiln_scaled(direction, radius)), centre,
                                          kiln_perpendicular(direction));
    kiln_camera camera = {
        .orthographic = true, .half_height = (float)radius, .far_plane = (float)(2.1 * radius)};
    kiln_render_project(&sun, &camera, 1, frame->world_to_shadow);
    frame->shadow_texel = (float)(2 * radius / size);
    if (!kiln_render_bind_shadow_map(frame->renderer, size)) {
        return false;
    }
    glClear(GL_DEPTH_BUFFER_BIT);
    return draw_pass(frame, SHADOW_PASS);
}

/* A window ignores what a shader leaves in alpha, and so must a picture with a solid ground. */
static void make_opaque(void)
{
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

static bool draw_frame(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    const float *back = view->background;
    kiln_render_project(&view->camera_to_world, &view->camera, kiln_render_aspect(view),
                        frame->world_to_clip);
    set_state(SHADOW_PASS);
    glPointSize(1 + (float)view->size[1] / 256);
    if (!kiln_render_gather_lights(frame) || !kiln_render_list_items(frame) ||
        (frame->lighting.has_sun && !draw_shadows(frame)) ||
        !kiln_render_bind_frame(frame->renderer, view->size)) {
        return false;
    }
    glClearColor(back[0] * back[3], back[1] * back[3], back[2] * back[3], back[3]);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    bool ok =
        kiln_render_sky(frame) && draw_pass(frame, OPAQUE_PASS) && draw_pass(frame, BLEND_PASS);
    if (frame->scene_file && back[3] == 1) {
        make_opaque();
    }
    return ok && kiln_render_check(frame->renderer, "draw");
}

/* Moves the origin to the middle of the view, because the GPU's floats are too coarse far from it,
 * as in a survey's coordinates. The shift is itself a float, so vertices take it exactly. A
 * scene file's shaders need the true world. */
static bool recentre(render_frame *frame, kiln_render_view *view)
{
    const kiln_vec3 shift = {(float)view->centre.x, (float)view->centre.y, (float)view->centre.z};
    for (size_t i = 0; i < frame->instance_count; i++) {
        kiln_pose *pose = kiln_duplicate(&frame->arena, frame->instances[i].pose, 1, sizeof *pose);
        kiln_matrix *world =
            pose ? kiln_alloc(&frame->arena, pose->scene->node_count, sizeof *world) : NULL;
        if (!world) {
            return false;
        }
        for (uint32_t n = 0; n < pose->scene->node_count; n++) {
            world[n] = pose->world[n];
            kiln_vec3_store(kiln_subtract(kiln_column(&world[n], 3), shift), world[n].m + 12);
        }
        pose->world = world;
        frame->instances[i].pose = pose;
    }
    kiln_vec3_store(kiln_subtract(kiln_column(&view->camera_to_world, 3), shift),
                    view->camera_to_world.m + 12);
    view->centre = kiln_subtract(view->centre, shift);
    return true;
}

bool kiln_render(kiln_renderer *renderer, const kiln_instance *instances, size_t count,
                 const kiln_render_view *view)
{
    kiln_render_view near_view = *view;
    render_frame frame = {.renderer = renderer,
                          .instance_count = count,
                          .view = &near_view,
                          .arena = {.budget = renderer->ctx->scratch.budget}};
    frame.instances = kiln_duplicate(&frame.arena, instances, count, sizeof *instances);
    for (size_t i = count; frame.instances && i-- > 0;) {
        frame.scene_file =
            kiln_runtime_of(instances[i].model->scene) ? &frame.instances[i] : frame.scene_file;
    }
    renderer->stats.draw_count = 0;
    bool ok =
        frame.instances && (frame.scene_file || recentre(&frame, &near_view)) && draw_frame(&frame);
    glBindSampler(0, 0); /* the window's panels use that unit too */
    kiln_arena_free(&frame.arena);
    return ok;
}
