/* A polygon is split along a grid down to single tiles, and halves of similar colour are merged
 * again, so that only the detailed parts of a texture add shapes. */
#include "vector/fill.h"

/* Tiles along the picture's longer side, and the levels of sRGB that one shape may span. */
enum { TILES_ACROSS = 320, MAX_CONTRAST = 20 };

/* In pixels. Smaller tiles would be covered by their neighbours' outlines. */
static const double SMALLEST_TILE = 2;

typedef struct filler {
    kiln_batch *batch;
    const kiln_surface_instance *varying;
    uint32_t vertices[3];       /* of the mesh */
    kiln_vec3 corner, sides[2]; /* of the triangle, in eye space */
    double light;
    double tile;
    bool failed;
} filler;

typedef struct tile_color {
    kiln_surface_color mean;
    double area;
    int darkest[3], brightest[3];
} tile_color;

/* The inclusive range of tiles that a polygon touches, along x and y. */
typedef struct tile_range {
    int first[2], last[2];
} tile_range;

static bool add_polygon(kiln_batch *batch, const kiln_polygon *polygon, uint32_t color)
{
    return kiln_add_shape(batch, polygon->corners,
                          (kiln_vector_shape){.point_count = polygon->count, .color = color});
}

/* Intersects the view ray with the triangle, which makes the texture perspective-correct. */
static kiln_surface_color color_at_pixel(const filler *self, kiln_point at)
{
    const kiln_vector_camera *camera = self->batch->view->camera;
    kiln_vec3 point = kiln_unproject(camera, at);
    kiln_vec3 ray = kiln_towards_eye(camera, point);
    kiln_vec3 offset = kiln_subtract(point, self->corner);
    kiln_vec3 across_second = kiln_cross(self->sides[1], ray);
    double volume = kiln_dot(self->sides[0], across_second);
    double s = kiln_dot(offset, across_second) / volume;
    double t = kiln_dot(offset, kiln_cross(ray, self->sides[0])) / volume;
    return kiln_color_at(&self->varying->surface, self->vertices, kiln_clamp(s, 0, 1),
                         kiln_clamp(t, 0, 1));
}

static tile_color fill_tile(filler *self, const kiln_polygon *polygon)
{
    const kiln_point *corners = polygon->corners;
    double fraction = 1.0 / polygon->count;
    kiln_point middle = {0};
    for (size_t i = 0; i < polygon->count; i++) {
        middle =
            (kiln_point){middle.x + fraction * corners[i].x, middle.y + fraction * corners[i].y};
    }
    tile_color result = {.area = kiln_max(kiln_polygon_area(polygon), 1e-12)};
    for (size_t i = 0; i < polygon->count; i++) {
        kiln_surface_color unshaded = color_at_pixel(
            self, (kiln_point){(middle.x + corners[i].x) / 2, (middle.y + corners[i].y) / 2});
        kiln_accumulate_color(&result.mean, &unshaded, (float)fraction);
    }
    uint32_t color = kiln_shade(&result.mean, self->light);
    for (size_t k = 0; k < 3; k++) {
        result.darkest[k] = result.brightest[k] = (int)(color >> 8 * k & 0xFF);
    }
    self->failed |= !add_polygon(self->batch, polygon, color);
    return result;
}

/* Returns whether the two colours are similar enough to be one shape. */
static bool join(const tile_color *a, const tile_color *b, tile_color *out)
{
    *out = (tile_color){.area = a->area + b->area};
    kiln_accumulate_color(&out->mean, &a->mean, (float)(a->area / out->area));
    kiln_accumulate_color(&out->mean, &b->mean, (float)(b->area / out->area));
    bool are_alike = true;
    for (size_t k = 0; k < 3; k++) {
        out->darkest[k] = a->darkest[k] < b->darkest[k] ? a->darkest[k] : b->darkest[k];
        out->brightest[k] = a->brightest[k] > b->brightest[k] ? a->brightest[k] : b->brightest[k];
        are_alike &= out->brightest[k] - out->darkest[k] <= MAX_CONTRAST;
    }
    return are_alike;
}

/* A tile counts only if the polygon reaches well into it, which avoids many slivers. */
static tile_range tiles_of(const filler *self, const kiln_polygon *polygon)
{
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < polygon->count; i++) {
        const double at[2] = {polygon->corners[i].x, polygon->corners[i].y};
        for (size_t axis = 0; axis < 2; axis++) {
            low[axis] = kiln_min(low[axis], at[axis]);
            high[axis] = kiln_max(high[axis], at[axis]);
        }
    }
    tile_range range;
    for (size_t axis = 0; axis < 2; axis++) {
        range.first[axis] = (int)(low[axis] / self->tile + 0.4);
        range.last[axis] = (int)(high[axis] / self->tile - 0.4);
    }
    return range;
}

static tile_color fill_tiles(filler *self, const kiln_polygon *polygon)
{
    tile_range range = tiles_of(self, polygon);
    size_t axis = range.last[1] - range.first[1] > range.last[0] - range.first[0];
    if (range.last[axis] <= range.first[axis] || polygon->count == KILN_MAX_CORNERS) {
        return fill_tile(self, polygon);
    }
    int border = (range.first[axis] + range.last[axis] + 1) / 2;
    kiln_half_plane half = {{axis == 0, axis == 1}, -border * self->tile, 0};
    kiln_polygon halves[2];
    kiln_split_polygon(polygon, &half, &halves[0], &halves[1]);

    kiln_batch *batch = self->batch;
    size_t shapes_before = batch->shapes.count;
    size_t points_before = batch->points.count;
    tile_color first = fill_tiles(self, &halves[0]);
    tile_color second = fill_tiles(self, &halves[1]);
    tile_color whole;
    if (join(&first, &second, &whole)) {
        batch->shapes.count = shapes_before;
        batch->points.count = points_before;
        self->failed |= !add_polygon(batch, polygon, kiln_shade(&whole.mean, self->light));
    }
    return whole;
}

bool kiln_fill_piece(kiln_batch *batch, const kiln_face *face, const kiln_polygon *piece)
{
    const kiln_vector_view *view = batch->view;
    const kiln_draw_opts *opts = view->camera->opts;
    const kiln_element *element = &view->model->triangles.items[face->triangle];
    double light = kiln_light_on(view, face->triangle);
    double tile = kiln_max(kiln_max(opts->size[0], opts->size[1]) / TILES_ACROSS, SMALLEST_TILE);
    bool is_small =
        face->side_lengths[0] + face->side_lengths[1] + face->side_lengths[2] < 4 * tile;
    if (element->varying == KILN_NONE || opts->flat || is_small) {
        return add_polygon(batch, piece, kiln_shade(&element->unshaded, light));
    }
    filler self = {batch, &view->model->varying_surfaces.items[element->varying],
                   .corner = view->eye_positions[element->vertices[0]], .light = light,
                   .tile = tile};
    for (size_t i = 0; i < 3; i++) {
        self.vertices[i] = element->vertices[i] - self.varying->first_vertex;
    }
    for (size_t i = 0; i < 2; i++) {
        self.sides[i] = kiln_subtract(view->eye_positions[element->vertices[i + 1]], self.corner);
    }
    fill_tiles(&self, piece);
    return !self.failed;
}
