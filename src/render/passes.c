/* One picture: the sun's shadows, what is solid, then what is see-through from back to front. */
#include "render/renderer.h"

#include <stdlib.h>

/* In a blended material, alpha from here up counts as solid and hides what is behind it. That
 * keeps hair and leaves right without sorting their triangles. */
static const float SOLID_ALPHA = 0.98F;

typedef enum pass { SHADOW_PASS, SOLID_PASS, CLEAR_PASS } pass;

typedef struct item {
    const kiln_figure *figure;
    uint32_t node;
    uint32_t primitive;
    const render_material *material;
    GLint deformation[4];
    double distance;
} item;

typedef struct texel {
    float values[4];
} texel;

typedef struct painter {
    kiln_renderer *renderer;
    kiln_figure *figures;
    size_t figure_count;
    const kiln_view *view;
    kiln_arena arena;
    KILN_LIST(item) items;
    KILN_LIST(texel) texels;
    render_lighting lighting;
    float world_to_clip[16];
    float world_to_shadow[16];
    float shadow_texel;
    GLuint program;
} painter;

static bool list_deformation(painter *p, const kiln_figure *figure, uint32_t index, GLint out[4])
{
    const kiln_scene *scene = figure->model->scene;
    const kiln_node *node = &scene->nodes[index];
    const kiln_mesh *mesh = &scene->meshes[node->mesh];
    const kiln_skin *skin = node->skin == KILN_NONE ? NULL : &scene->skins[node->skin];
    if (!KILN_RESERVE(&p->arena, &p->texels,
                      (skin ? 3 * (size_t)skin->joint_count : 0) + mesh->morph_count)) {
        return false;
    }
    out[0] = (GLint)p->texels.count;
    out[1] = (GLint)mesh->influence_count;
    for (uint32_t i = 0; skin && i < skin->joint_count; i++) {
        kiln_matrix matrix =
            kiln_matrix_multiply(&figure->pose->world[skin->joints[i]], &skin->inverse_binds[i]);
        for (const double *row = matrix.m; row < matrix.m + 3; row++) {
            p->texels.items[p->texels.count++] =
                (texel){{(float)row[0], (float)row[4], (float)row[8], (float)row[12]}};
        }
    }
    out[2] = (GLint)p->texels.count;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        p->texels.items[p->texels.count] =
            (texel){{(float)i, figure->pose->morph_weights[index][i]}};
        p->texels.count += figure->pose->morph_weights[index][i] != 0;
    }
    out[3] = (GLint)p->texels.count - out[2];
    return true;
}

/* A skinned primitive is taken to lie where its first vertex's strongest joint puts its middle. */
static double distance_of(const painter *p, const kiln_figure *figure, uint32_t index,
                          uint32_t primitive)
{
    const kiln_scene *scene = figure->model->scene;
    const kiln_node *node = &scene->nodes[index];
    const kiln_mesh *mesh = &scene->meshes[node->mesh];
    kiln_matrix matrix = figure->pose->world[index];
    if (node->skin != KILN_NONE) {
        const kiln_skin *skin = &scene->skins[node->skin];
        uint16_t joint =
            mesh->joints[(size_t)mesh->indices[mesh->primitives[primitive].first_index] *
                         mesh->influence_count];
        matrix = kiln_matrix_multiply(&figure->pose->world[skin->joints[joint]],
                                      &skin->inverse_binds[joint]);
    }
    kiln_vec3 centre =
        kiln_apply_to_point(&matrix, figure->model->meshes[node->mesh].centres[primitive]);
    return kiln_dot(kiln_subtract(kiln_column(&p->view->placement, 3), centre),
                    kiln_column(&p->view->placement, 2));
}

static int furthest_first(const void *left, const void *right)
{
    const item *a = left;
    const item *b = right;
    if (a->distance != b->distance) {
        return a->distance > b->distance ? -1 : 1;
    }
    if (a->figure != b->figure) {
        return a->figure < b->figure ? -1 : 1;
    }
    return a->node != b->node ? (a->node > b->node) - (a->node < b->node)
                              : (a->primitive > b->primitive) - (a->primitive < b->primitive);
}

static bool list_figure(painter *p, const kiln_figure *figure)
{
    const kiln_scene *scene = figure->model->scene;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const kiln_mesh *mesh = scene->nodes[n].mesh == KILN_NONE || figure->model->hidden[n]
                                    ? NULL
                                    : &scene->meshes[scene->nodes[n].mesh];
        item each = {.figure = figure, .node = n};
        if (mesh && !(list_deformation(p, figure, n, each.deformation) &&
                      KILN_RESERVE(&p->arena, &p->items, mesh->primitive_count))) {
            return false;
        }
        for (; mesh && each.primitive < mesh->primitive_count; each.primitive++) {
            uint32_t material = mesh->primitives[each.primitive].material;
            each.material =
                &figure->model->materials[material == KILN_NONE ? scene->material_count : material];
            each.distance = distance_of(p, figure, n, each.primitive);
            p->items.items[p->items.count++] = each;
        }
    }
    return true;
}

static bool list_items(painter *p)
{
    for (size_t i = 0; i < p->figure_count; i++) {
        if (!list_figure(p, &p->figures[i])) {
            return false;
        }
    }
    if (p->items.count) {
        qsort(p->items.items, p->items.count, sizeof *p->items.items, furthest_first);
    }
    glActiveTexture(GL_TEXTURE0 + POSE_UNIT);
    kiln_render_fill_table(&p->renderer->pose, GL_RGBA32F, p->texels.items,
                           p->texels.count * sizeof(texel));
    return true;
}

void kiln_render_project(const kiln_matrix *placement, const kiln_camera *lens, double aspect,
                         float out[16])
{
    kiln_matrix to_camera = kiln_matrix_inverse(placement);
    double height = lens->orthographic ? lens->half_height : tan(lens->vertical_fov / 2.0);
    double near = lens->near_plane;
    double far = lens->far_plane;
    for (size_t column = 0; column < 4; column++, out += 4) {
        const double *from = to_camera.m + 4 * column;
        out[0] = (float)(from[0] / (height * aspect));
        out[1] = (float)(from[1] / height);
        out[2] = (float)((lens->orthographic ? 2 * from[2] + (far + near) * from[3]
                                             : (far + near) * from[2] + 2 * far * near * from[3]) /
                         (near - far));
        out[3] = (float)(lens->orthographic ? from[3] : -from[2]);
    }
}

static GLint uniform(const painter *p, const char *name)
{
    return glGetUniformLocation(p->program, name);
}

static bool use_program(painter *p, uint32_t variant)
{
    GLuint program = kiln_render_program(p->renderer, variant);
    if (!program || program == p->program) {
        return program != 0;
    }
    bool is_parallel = p->view->lens.orthographic;
    float eye[4] = {[3] = (float)!is_parallel};
    kiln_vec3_store_floats(kiln_column(&p->view->placement, is_parallel ? 2 : 3), eye);
    glUseProgram(p->program = program);
    glUniformMatrix4fv(uniform(p, "world_to_clip"), 1, GL_FALSE,
                       variant & FOR_SHADOWS ? p->world_to_shadow : p->world_to_clip);
    glUniformMatrix4fv(uniform(p, "world_to_shadow"), 1, GL_FALSE, p->world_to_shadow);
    glUniform1f(uniform(p, "shadow_texel"), p->shadow_texel);
    glUniform4fv(uniform(p, "eye"), 1, eye);
    glUniform3fv(uniform(p, "sky"), 1, p->lighting.sky);
    glUniform3fv(uniform(p, "ground"), 1, p->lighting.ground);
    glUniform3fv(uniform(p, "sky_up"), 1, p->lighting.up);
    glUniform1i(uniform(p, "light_count"), p->lighting.count);
    glUniform4fv(uniform(p, "lights"), 3 * p->lighting.count, p->lighting.lights[0]);
    return true;
}

static void use_material(const painter *p, const render_material *material, pass which)
{
    const kiln_material *source = material->source;
    float lowest = which == SHADOW_PASS ? 0.5F : SOLID_ALPHA;
    lowest = source->alpha_mode == KILN_ALPHA_MASK ? source->alpha_cutoff : lowest;
    glUniform2f(uniform(p, "alpha_range"), which == CLEAR_PASS ? 0 : lowest,
                which == CLEAR_PASS ? SOLID_ALPHA : 2);
    glUniform4fv(uniform(p, "base_color"), 1, source->base_color);
    glUniform3f(uniform(p, "factors"), source->metallic, source->roughness,
                (float)(which == CLEAR_PASS));
    glUniform3fv(uniform(p, "emissive"), 1, source->emissive);
    glUniform4fv(uniform(p, "placements"), 2 * RENDER_MAP_COUNT, material->placements[0]);
    glUniform4fv(uniform(p, "channels"), RENDER_MAP_COUNT, material->channels[0]);
    for (GLuint i = 0; i < RENDER_MAP_COUNT; i++) {
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, material->textures[i]);
        glBindSampler(i, material->samplers[i]);
    }
}

static uint32_t variant_of(const kiln_node *node, const kiln_mesh *mesh, const item *each,
                           pass which)
{
    const uint32_t for_coverage = 1U << RENDER_BASE | 1U << RENDER_OPACITY | WITH_ALPHA_TEST;
    uint32_t variant = each->material->variant & ~(mesh->tangents ? 0 : 1U << RENDER_NORMAL);
    variant |= mesh->normals ? WITH_NORMALS : 0U;
    variant |= mesh->primitives[each->primitive].topology == KILN_TRIANGLES ? 0U : WITHOUT_LIGHT;
    if (which == SHADOW_PASS) {
        variant = FOR_SHADOWS | (variant & WITH_ALPHA_TEST ? variant & for_coverage : 0);
    }
    return variant | (node->skin == KILN_NONE ? 0U : WITH_SKIN) |
           (mesh->morph_count ? WITH_MORPHS : 0U);
}

static void draw_indices(const kiln_primitive *primitive)
{
    static const GLenum modes[] = {GL_TRIANGLES, GL_LINES, GL_POINTS};
    glDrawElements(modes[primitive->topology], (GLsizei)primitive->index_count, GL_UNSIGNED_INT,
                   kiln_render_offset(primitive->first_index * sizeof(uint32_t)));
}

/* Backs show too, since files often wind their faces wrongly. But they lie a little deeper, because
 * SketchUp writes each side of a wall as a face of its own. What is see-through shows them first.
 */
static void draw_sides(const kiln_primitive *primitive, pass which)
{
    for (int i = 0; i < 2; i++) {
        bool is_back = (i == 0) == (which == CLEAR_PASS);
        glCullFace(is_back ? GL_FRONT : GL_BACK);
        glPolygonOffset(is_back ? 0.25F : 0, is_back ? 16 : 0);
        draw_indices(primitive);
    }
}

static bool draw_item(painter *p, const item *each, pass which)
{
    const kiln_figure *figure = each->figure;
    const kiln_node *node = &figure->model->scene->nodes[each->node];
    const kiln_mesh *mesh = &figure->model->scene->meshes[node->mesh];
    const kiln_primitive *primitive = &mesh->primitives[each->primitive];
    const render_mesh *uploaded = &figure->model->meshes[node->mesh];
    if (!use_program(p, variant_of(node, mesh, each, which))) {
        return false;
    }
    float matrix[16];
    for (size_t i = 0; i < 16; i++) {
        matrix[i] = (float)figure->pose->world[each->node].m[i];
    }
    use_material(p, each->material, which);
    glUniformMatrix4fv(uniform(p, "node_to_world"), 1, GL_FALSE, matrix);
    glUniform4iv(uniform(p, "deformation"), 1, each->deformation);
    glUniform1i(uniform(p, "vertex_count"), (GLint)mesh->vertex_count);
    glActiveTexture(GL_TEXTURE0 + INFLUENCE_UNIT);
    glBindTexture(GL_TEXTURE_BUFFER, uploaded->influences.texture);
    glActiveTexture(GL_TEXTURE0 + DELTA_UNIT);
    glBindTexture(GL_TEXTURE_BUFFER, uploaded->deltas.texture);
    glBindVertexArray(uploaded->layout);
    glVertexAttrib4f(RENDER_COLOR_ATTRIBUTE, 1, 1, 1, 1);
    glFrontFace(kiln_matrix_determinant(&figure->pose->world[each->node]) < 0 ? GL_CW : GL_CCW);
    if (which == SHADOW_PASS || primitive->topology != KILN_TRIANGLES) {
        draw_indices(primitive);
    } else {
        draw_sides(primitive, which);
    }
    return true;
}

static bool draw_pass(painter *p, pass which)
{
    bool ok = true;
    p->program = 0;
    for (size_t i = 0; ok && i < p->items.count; i++) {
        const item *each = &p->items.items[which == CLEAR_PASS ? i : p->items.count - 1 - i];
        ok = (which == CLEAR_PASS && each->material->source->alpha_mode != KILN_ALPHA_BLEND) ||
             draw_item(p, each, which);
    }
    return ok;
}

static bool draw_shadows(painter *p)
{
    const kiln_view *view = p->view;
    GLsizei size = view->size[0] <= 640 && view->size[1] <= 640 ? 1024 : 2048;
    kiln_vec3 way = kiln_vec3_of_floats(p->lighting.lights[0]);
    kiln_matrix sun = kiln_matrix_looking(kiln_add(view->centre, kiln_scaled(way, view->radius)),
                                          view->centre, kiln_perpendicular(way));
    kiln_camera lens = {.orthographic = true,
                        .half_height = (float)view->radius,
                        .far_plane = (float)(2.1 * view->radius)};
    kiln_render_project(&sun, &lens, 1, p->world_to_shadow);
    p->shadow_texel = (float)(2 * view->radius / size);
    if (!kiln_render_bind_shadow_map(p->renderer, size)) {
        return false;
    }
    glClear(GL_DEPTH_BUFFER_BIT);
    return draw_pass(p, SHADOW_PASS);
}

static bool paint(painter *p)
{
    const kiln_view *view = p->view;
    const float *back = view->background;
    p->lighting = kiln_render_lighting(p->renderer->ctx, p->figure_count ? p->figures : NULL, view);
    kiln_render_project(&view->placement, &view->lens, (double)view->size[0] / view->size[1],
                        p->world_to_clip);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
    glDisable(GL_CULL_FACE);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glPointSize(1 + (float)view->size[1] / 256);
    if (!list_items(p) || (p->lighting.has_sun && !draw_shadows(p)) ||
        !kiln_render_bind_frame(p->renderer, view->size)) {
        return false;
    }
    glClearColor(back[0] * back[3], back[1] * back[3], back[2] * back[3], back[3]);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_CULL_FACE);
    glEnable(GL_POLYGON_OFFSET_FILL);
    if (!draw_pass(p, SOLID_PASS)) {
        return false;
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDepthMask(GL_FALSE);
    return draw_pass(p, CLEAR_PASS) && kiln_render_check(p->renderer, "draw");
}

/* Moves the origin to the middle of the view, because the GPU's floats are too coarse far from it,
 * as in a survey's coordinates. The shift is itself a float, so vertices take it exactly. */
static bool recentre(painter *p, kiln_view *view)
{
    const kiln_vec3 shift = {(float)view->centre.x, (float)view->centre.y, (float)view->centre.z};
    for (size_t i = 0; i < p->figure_count; i++) {
        kiln_pose *pose = kiln_duplicate(&p->arena, p->figures[i].pose, 1, sizeof *pose);
        kiln_matrix *world =
            pose ? kiln_alloc(&p->arena, pose->scene->node_count, sizeof *world) : NULL;
        if (!world) {
            return false;
        }
        for (uint32_t n = 0; n < pose->scene->node_count; n++) {
            world[n] = pose->world[n];
            kiln_vec3_store(kiln_subtract(kiln_column(&world[n], 3), shift), world[n].m + 12);
        }
        pose->world = world;
        p->figures[i].pose = pose;
    }
    kiln_vec3_store(kiln_subtract(kiln_column(&view->placement, 3), shift), view->placement.m + 12);
    view->centre = kiln_subtract(view->centre, shift);
    return true;
}

bool kiln_render(kiln_renderer *renderer, const kiln_figure *figures, size_t count,
                 const kiln_view *view)
{
    kiln_view near_view = *view;
    painter p = {.renderer = renderer,
                 .figure_count = count,
                 .view = &near_view,
                 .arena = {.budget = renderer->ctx->scratch.budget}};
    p.figures = kiln_duplicate(&p.arena, figures, count, sizeof *figures);
    bool ok = p.figures && recentre(&p, &near_view) && paint(&p);
    glBindSampler(0, 0); /* the window's panels use that unit too */
    kiln_arena_free(&p.arena);
    return ok;
}
