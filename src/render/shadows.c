/* Shadow maps. Built-in materials read one atlas: the sun's cascades in two columns, and above them
 * the tiles of point and spot lights. Custom shaders read a single map of the sun's. */
#include "render/frame.h"
#include "scene/subject.h"

enum { LOCAL_TILE_SIDE = 512, MAX_LOCAL_SHADOWS = 4, TILE_BORDER = 2, CUBE_FACES = 6 };

/* A wider spot has the six tiles of a point light. */
static const double MAX_NARROW_SPOT = 0.75; /* radians from its axis */

/* A light-space square, and the depth range of what casts shadows in it. */
typedef struct cascade {
    kiln_matrix world_to_light;
    double left, bottom, side;
    double near, far;
} cascade;

typedef struct local_filter {
    kiln_vec3 position;
    double scene_radius;
    const float *world_to_clip;
} local_filter;

bool kiln_render_casts_shadow(const render_item *item, const void *unused)
{
    (void)unused;
    const kiln_shader *shader = item->material->shader;
    return !shader || (item->layer < BLENDED_LAYER && !kiln_is_sky_shader(shader));
}

/* Most of the light passes through glass. */
static bool blocks_light(const render_item *item)
{
    return kiln_render_casts_shadow(item, NULL) &&
           (item->layer != TRANSMISSIVE_LAYER || item->posed->transmission < 0.5F);
}

/* Whether the box may lie between the four sides of a projection. */
static bool may_be_in_view(const float m[16], kiln_aabb box)
{
    kiln_vec3 centre = kiln_aabb_centre(box);
    kiln_vec3 half = kiln_subtract(box.max, centre);
    for (size_t i = 0; i < 4; i++) {
        const double sign = i % 2 ? -1 : 1;
        const size_t row = i / 2;
        kiln_vec3 normal = {m[3] + sign * m[row], m[7] + sign * m[4 + row],
                            m[11] + sign * m[8 + row]};
        double reach = fabs(normal.x) * half.x + fabs(normal.y) * half.y + fabs(normal.z) * half.z;
        if (kiln_dot(normal, centre) + m[15] + sign * m[12 + row] + reach < 0) {
            return false;
        }
    }
    return true;
}

static bool casts_in_cascade(const render_item *item, const void *world_to_clip)
{
    return blocks_light(item) && may_be_in_view(world_to_clip, item->box);
}

/* A bulb, a flame or a star around a light lets it out. */
static bool casts_in_tile(const render_item *item, const void *user)
{
    const local_filter *light = user;
    if (kiln_aabb_contains(item->box, light->position)) {
        const float *emissive = item->posed->emissive;
        bool glows = item->posed->unlit || emissive[0] + emissive[1] + emissive[2] > 0;
        if (glows || item->material->shader ||
            kiln_aabb_radius(item->box) < light->scene_radius / 2) {
            return false;
        }
    }
    return casts_in_cascade(item, light->world_to_clip);
}

bool kiln_render_depth(render_frame *frame, render_filter *casts, const void *user)
{
    kiln_render_start_pass(frame, DEPTH_PASS);
    for (size_t i = 0; i < frame->items.count;) {
        const render_batch batch = kiln_render_batch_at(frame, i);
        i += batch.count;
        for (size_t start = 0; start < batch.count; start++) {
            render_batch run = {batch.first + start, 0};
            while (start < batch.count && casts(batch.first + start, user)) {
                start++;
                run.count++;
            }
            if (run.count && !kiln_render_surface(frame, run, DEPTH_PASS)) {
                return false;
            }
        }
    }
    return true;
}

/* A floor shadows nothing, and is often so large that it would blur every shadow. */
static kiln_aabb caster_box(const render_frame *frame)
{
    kiln_aabb solid = kiln_aabb_empty();
    kiln_aabb floor = kiln_aabb_empty();
    for (size_t i = 0; i < frame->items.count; i++) {
        const kiln_aabb box = frame->items.items[i].box;
        if (!kiln_render_casts_shadow(&frame->items.items[i], NULL)) {
            continue;
        }
        if (box.max.y != box.min.y || box.min.y > floor.min.y) {
            solid = kiln_aabb_union(solid, box);
        } else if (box.min.y < floor.min.y) {
            solid = kiln_aabb_union(solid, floor);
            floor = box;
        } else {
            floor = kiln_aabb_union(floor, box);
        }
    }
    return floor.min.y < kiln_aabb_centre(solid).y ? solid : kiln_aabb_union(solid, floor);
}

static GLsizei sun_map_side(const kiln_render_view *view)
{
    return view->size[0] <= 640 && view->size[1] <= 640 ? 1024 : 2048;
}

static bool draw_custom_map(render_frame *frame)
{
    const kiln_aabb box = caster_box(frame);
    const kiln_vec3 centre = kiln_aabb_centre(box);
    const double radius = kiln_aabb_radius(box);
    const GLsizei side = sun_map_side(frame->view);
    kiln_vec3 to_sun = kiln_vec3_of_floats(frame->lighting.lights[0].position);
    kiln_matrix sun = kiln_matrix_look_at(kiln_add(centre, kiln_scaled(to_sun, radius)), centre,
                                          kiln_perpendicular(to_sun));
    kiln_camera camera = {
        .orthographic = true, .half_height = (float)radius, .far_plane = (float)(2.1 * radius)};
    kiln_render_project(&sun, &camera, 1, frame->world_to_clip);
    memcpy(frame->custom.world_to_shadow, frame->world_to_clip, sizeof frame->world_to_clip);
    frame->custom.shadow_texel = (float)(2 * radius / side);
    return kiln_render_clear_depth_map(frame->renderer, CUSTOM_SHADOW_MAP, side, side) &&
           kiln_render_depth(frame, kiln_render_casts_shadow, NULL);
}

/* The size and the corner move in steps, so that the edges of shadows do not shimmer. */
static void fit_cascade(cascade *out, kiln_aabb box, double texels)
{
    double side = fmax(box.max.x - box.min.x, box.max.y - box.min.y) * (1 + 16 / texels);
    out->side = exp2(ceil(8 * log2(fmax(side, 1e-30))) / 8);
    double texel = out->side / texels;
    out->left = texel * floor((box.min.x + box.max.x - out->side) / 2 / texel);
    out->bottom = texel * floor((box.min.y + box.max.y - out->side) / 2 / texel);
}

/* The light-space box of the view between two distances. */
static kiln_aabb slice_box(const kiln_render_view *view, const kiln_matrix *world_to_light,
                           double near, double far)
{
    kiln_matrix to_light = kiln_matrix_multiply(world_to_light, &view->camera_to_world);
    kiln_aabb box = kiln_aabb_empty();
    for (size_t i = 0; i < 2; i++) {
        double distance = i ? far : near;
        double height = kiln_render_half_height(view, distance);
        double width = height * kiln_render_aspect(view);
        kiln_aabb end = {{-width, -height, -distance}, {width, height, -distance}};
        box = kiln_aabb_union(box, kiln_aabb_transform(&to_light, end));
    }
    return box;
}

/* The box of an item and of its shadow, down to the lowest caster. */
static kiln_aabb with_shadow(kiln_aabb box, kiln_vec3 to_sun, double floor)
{
    kiln_vec3 step = kiln_scaled(to_sun, (box.max.y - floor) / fmax(to_sun.y, 0.2));
    kiln_aabb shadow = {kiln_subtract(box.min, step), kiln_subtract(box.max, step)};
    shadow.min.y = fmax(shadow.min.y, floor);
    return kiln_aabb_union(box, shadow);
}

/* How near to the camera the nearest shadow in view may be. */
static double nearest_shadow(const render_frame *frame, const kiln_matrix *to_camera,
                             kiln_aabb casters)
{
    const kiln_render_view *view = frame->view;
    const kiln_vec3 to_sun = kiln_vec3_of_floats(frame->lighting.lights[0].position);
    float world_to_clip[16];
    double nearest = INFINITY;
    kiln_render_project(&view->camera_to_world, &view->camera, kiln_render_aspect(view),
                        world_to_clip);
    for (size_t i = 0; i < frame->items.count; i++) {
        const render_item *item = &frame->items.items[i];
        const kiln_aabb box = with_shadow(item->box, to_sun, casters.min.y);
        if (box.max.y > box.min.y && blocks_light(item) && may_be_in_view(world_to_clip, box)) {
            nearest = fmin(nearest, -kiln_aabb_transform(to_camera, box).max.z);
        }
    }
    return fmax(nearest, -kiln_aabb_transform(to_camera, casters).max.z);
}

static GLsizei cascade_side(const kiln_render_view *view, uint32_t count)
{
    return count > 1 && sun_map_side(view) > 1536 ? 1536 : sun_map_side(view);
}

/* The last cascade has every caster. If that is too coarse for the nearest, three finer ones cover
 * slices of the view that grow by a constant ratio. Returns how many there are. */
static uint32_t plan_cascades(const render_frame *frame, kiln_aabb casters,
                              cascade out[RENDER_MAX_CASCADES])
{
    const kiln_render_view *view = frame->view;
    const kiln_vec3 to_sun = kiln_vec3_of_floats(frame->lighting.lights[0].position);
    const kiln_matrix sun =
        kiln_matrix_look_at((kiln_vec3){0}, kiln_scaled(to_sun, -1), kiln_perpendicular(to_sun));
    cascade whole = {.world_to_light = kiln_matrix_inverse(&sun)};
    const kiln_aabb box = kiln_aabb_transform(&whole.world_to_light, casters);
    const double margin = kiln_aabb_radius(box) / 50;
    whole.near = box.max.z + margin;
    whole.far = box.min.z - margin;
    fit_cascade(&whole, box, sun_map_side(view));

    const kiln_matrix to_camera = kiln_matrix_inverse(&view->camera_to_world);
    const double far = -kiln_aabb_transform(&to_camera, casters).min.z;
    const double near =
        fmax(nearest_shadow(frame, &to_camera, casters), fmax(far / 300, view->camera.near_plane));
    const double pixel = 2 * kiln_render_half_height(view, near) / view->size[1];
    out[0] = whole;
    if (near >= far || whole.side / sun_map_side(view) <= 3 * pixel) {
        return 1;
    }
    const double ratio = pow(far / near, 1.0 / RENDER_MAX_CASCADES);
    for (uint32_t i = 0; i < RENDER_MAX_CASCADES; i++) {
        double end = near * pow(ratio, i + 1);
        kiln_aabb slice = slice_box(view, &whole.world_to_light, end / ratio / (i ? 1 : 2), end);
        slice.min.z = box.min.z;
        slice.max.z = box.max.z;
        slice = kiln_aabb_intersection(slice, box);
        out[i] = whole;
        fit_cascade(&out[i],
                    i + 1 < RENDER_MAX_CASCADES && !kiln_aabb_is_empty(slice) ? slice : box,
                    cascade_side(view, RENDER_MAX_CASCADES));
    }
    return RENDER_MAX_CASCADES;
}

/* Writes the matrix that scales and then offsets each axis of light space. */
static void store_scaled(const kiln_matrix *world_to_light, kiln_vec3 scale, kiln_vec3 offset,
                         float out[16])
{
    kiln_matrix step = kiln_matrix_of_columns(
        (kiln_vec3){scale.x, 0, 0}, (kiln_vec3){0, scale.y, 0}, (kiln_vec3){0, 0, scale.z}, offset);
    kiln_matrix product = kiln_matrix_multiply(&step, world_to_light);
    kiln_render_floats(&product, out);
}

static bool draw_cascade(render_frame *frame, const cascade *each, uint32_t index)
{
    render_shadows *shadows = &frame->shadows;
    const GLsizei side = (GLsizei)shadows->cascade_side;
    const double depth = 1 / (each->far - each->near);
    const double across = 2 / each->side;
    store_scaled(&each->world_to_light, (kiln_vec3){1, 1, depth},
                 (kiln_vec3){0, 0, -each->near * depth}, shadows->world_to_sun);
    kiln_vec3_store_floats((kiln_vec3){each->left, each->bottom, each->side / side},
                           shadows->cascades[index]);
    store_scaled(&each->world_to_light, (kiln_vec3){across, across, 2 * depth},
                 (kiln_vec3){-1 - each->left * across, -1 - each->bottom * across,
                             -1 - 2 * each->near * depth},
                 frame->world_to_clip);
    glViewport((GLint)(index % 2) * side, (GLint)(index / 2) * side, side, side);
    return kiln_render_depth(frame, casts_in_cascade, frame->world_to_clip);
}

/* Gives the first few point and spot lights their tiles, and returns how many those are. */
static uint32_t plan_local_shadows(render_lighting *lighting, double radius)
{
    uint32_t tile_count = 0;
    uint32_t light_count = 0;
    for (uint32_t i = 0; i < lighting->count && light_count < MAX_LOCAL_SHADOWS; i++) {
        render_light *light = &lighting->lights[i];
        if (light->is_local == 0) {
            continue;
        }
        double angle = light->cone_scale > 0
                           ? acos(kiln_clamp(-light->cone_offset / light->cone_scale, -1, 1))
                           : KILN_PI;
        light->tile_zoom = angle < MAX_NARROW_SPOT ? (float)(1 / tan(angle + 0.01)) : 1;
        light->first_tile = (float)tile_count;
        light->near_plane = (float)(radius / 1000);
        tile_count += light->tile_zoom > 1 ? 1 : CUBE_FACES;
        light_count++;
    }
    return tile_count;
}

/* The faces and their axes are those of local_visibility() in shadows.glsl. The far plane is at
 * infinity. */
static void project_face(const render_light *light, uint32_t face, float out[16])
{
    const kiln_vec3 right = kiln_vec3_of_floats(light->right);
    const kiln_vec3 axis = kiln_vec3_of_floats(light->axis);
    const kiln_vec3 basis[] = {right, kiln_cross(right, axis), kiln_scaled(axis, -1)};
    const double zoom = light->tile_zoom * (1 - 2.0 * TILE_BORDER / LOCAL_TILE_SIDE);
    const kiln_vec3 forward = kiln_scaled(basis[(face / 2 + 2) % 3], face % 2 ? 1 : -1);
    const kiln_vec3 rows[] = {kiln_scaled(basis[face / 2], zoom),
                              kiln_scaled(basis[(face / 2 + 1) % 3], zoom), forward, forward};
    for (size_t i = 0; i < 4; i++) {
        out[i] = (float)rows[i].x;
        out[4 + i] = (float)rows[i].y;
        out[8 + i] = (float)rows[i].z;
        out[12 + i] = (float)(-kiln_dot(rows[i], kiln_vec3_of_floats(light->position)) -
                              (i == 2 ? 2 * light->near_plane : 0));
    }
}

static bool draw_local_tiles(render_frame *frame, const render_light *light, double scene_radius)
{
    const float *tiles = frame->shadows.local_tiles;
    const local_filter filter = {kiln_vec3_of_floats(light->position), scene_radius,
                                 frame->world_to_clip};
    for (uint32_t face = 0; face < (light->tile_zoom > 1 ? 1 : CUBE_FACES); face++) {
        GLint tile = (GLint)light->first_tile + (GLint)face;
        glViewport(tile % (GLint)tiles[1] * LOCAL_TILE_SIDE,
                   tile / (GLint)tiles[1] * LOCAL_TILE_SIDE + (GLint)tiles[2], LOCAL_TILE_SIDE,
                   LOCAL_TILE_SIDE);
        project_face(light, face, frame->world_to_clip);
        if (!kiln_render_depth(frame, casts_in_tile, &filter)) {
            return false;
        }
    }
    return true;
}

static bool clear_atlas(render_frame *frame, uint32_t tile_count)
{
    render_shadows *shadows = &frame->shadows;
    const GLsizei side = cascade_side(frame->view, shadows->cascade_count);
    const GLsizei cascades =
        side * (GLsizei)(shadows->cascade_count > 1 ? 2 : shadows->cascade_count);
    const GLsizei width =
        tile_count && cascades < 3 * LOCAL_TILE_SIDE ? 3 * LOCAL_TILE_SIDE : cascades;
    const GLsizei columns = width / LOCAL_TILE_SIDE;
    const GLsizei height =
        cascades + ((GLsizei)tile_count + columns - 1) / columns * LOCAL_TILE_SIDE;
    shadows->has_local = tile_count > 0;
    shadows->cascade_side = (float)side;
    kiln_vec3_store_floats((kiln_vec3){LOCAL_TILE_SIDE, columns, cascades}, shadows->local_tiles);
    shadows->texel_size[0] = 1 / (float)width;
    shadows->texel_size[1] = 1 / (float)height;
    return kiln_render_clear_depth_map(frame->renderer, SHADOW_ATLAS, width, height);
}

static bool draw_atlas(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    kiln_aabb casters = caster_box(frame);
    kiln_aabb everything = kiln_aabb_empty();
    for (size_t i = 0; i < frame->items.count; i++) {
        everything = kiln_aabb_union(everything, frame->items.items[i].box);
    }

    /* The boxes of skins are generous. A scene file's sphere does not follow what moves. */
    if (!frame->scene_file) {
        const kiln_vec3 reach = {view->radius, view->radius, view->radius};
        casters = kiln_aabb_intersection(casters, (kiln_aabb){kiln_subtract(view->centre, reach),
                                                              kiln_add(view->centre, reach)});
    }
    if (kiln_aabb_is_empty(casters)) {
        return true;
    }
    cascade cascades[RENDER_MAX_CASCADES];
    const uint32_t tile_count = plan_local_shadows(&frame->lighting, kiln_aabb_radius(casters));
    frame->shadows.cascade_count =
        frame->lighting.has_sun ? plan_cascades(frame, casters, cascades) : 0;
    if (!tile_count && !frame->shadows.cascade_count) {
        return true;
    }
    bool ok = clear_atlas(frame, tile_count);
    for (uint32_t i = 0; ok && i < frame->shadows.cascade_count; i++) {
        ok = draw_cascade(frame, &cascades[i], i);
    }
    for (uint32_t i = 0; ok && i < frame->lighting.count; i++) {
        const render_light *light = &frame->lighting.lights[i];
        ok = light->tile_zoom == 0 || draw_local_tiles(frame, light, kiln_aabb_radius(everything));
    }
    return ok;
}

bool kiln_render_shadows(render_frame *frame)
{
    bool has_custom = false;
    bool has_lit = false;
    for (size_t i = 0; frame->lighting.has_shadows && i < frame->items.count; i++) {
        const render_item *item = &frame->items.items[i];
        has_custom |= item->material->shader != NULL;
        has_lit |= !item->material->shader && !item->posed->unlit && !frame->view->channel;
    }
    if (has_custom && frame->lighting.has_sun && !draw_custom_map(frame)) {
        return false;
    }
    return !has_lit || draw_atlas(frame);
}
