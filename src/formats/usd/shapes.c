/* USD's simple shapes as meshes. The round ones are surfaces of revolution. */
#include "formats/usd/importer.h"

enum { SEGMENTS = 32, RINGS = 16, MAX_POINTS = (RINGS + 2) * (SEGMENTS + 1) };

typedef enum shape_kind { CUBE, PLANE, SPHERE, CAPSULE, CYLINDER } shape_kind;

/* The places of a shape's parameters. A cube's size and a plane's width are its radii. */
enum { KIND, AXIS, HEIGHT, BOTTOM_RADIUS, TOP_RADIUS };

typedef struct shape {
    float points[3 * MAX_POINTS], normals[3 * MAX_POINTS], uvs[2 * MAX_POINTS];
    int32_t counts[MAX_POINTS], indices[4 * MAX_POINTS];
    size_t point_count, face_count, index_count;
    size_t axis;
} shape;

/* One circle of a surface of revolution. */
typedef struct ring {
    double radius, height;
    double normal_out, normal_up;
    bool is_joined; /* to the ring before it */
} ring;

void kiln_usd_shape_parameters(usd_importer *importer, const usd_prim *prim,
                               double parameters[USD_SHAPE_PARAMETERS])
{
    bool is_capsule = kiln_usd_is(prim, "Capsule Capsule_1");
    char axis = *kiln_usd_static_text(importer, prim, "axis", "Z");
    double radius = kiln_usd_static_number(importer, prim, "radius", is_capsule ? 0.5 : 1);
    parameters[KIND] = is_capsule ? CAPSULE : CYLINDER;
    parameters[AXIS] = axis == 'X' || axis == 'Y' ? axis - 'X' : 2;
    parameters[HEIGHT] = kiln_usd_static_number(importer, prim, "height", is_capsule ? 1 : 2);
    parameters[BOTTOM_RADIUS] = kiln_usd_static_number(importer, prim, "radiusBottom", radius);
    parameters[TOP_RADIUS] =
        kiln_usd_is(prim, "Cone") ? 0 : kiln_usd_static_number(importer, prim, "radiusTop", radius);
    if (kiln_usd_is(prim, "Sphere")) {
        parameters[KIND] = SPHERE;
        parameters[HEIGHT] = 0;
    } else if (kiln_usd_is(prim, "Cube")) {
        parameters[KIND] = CUBE;
        parameters[HEIGHT] = kiln_usd_static_number(importer, prim, "size", 2);
    } else if (kiln_usd_is(prim, "Plane")) {
        parameters[KIND] = PLANE;
        parameters[BOTTOM_RADIUS] = kiln_usd_static_number(importer, prim, "width", 2) / 2;
        parameters[TOP_RADIUS] = kiln_usd_static_number(importer, prim, "length", 2) / 2;
    }
}

/* Shapes are made along Z, and their coordinates are cycled to put them along their axis. */
static void add_point(shape *s, kiln_vec3 point, kiln_vec3 normal, double u, double v)
{
    const double values[2][3] = {{point.x, point.y, point.z}, {normal.x, normal.y, normal.z}};
    for (size_t i = 0; i < 3; i++) {
        size_t at = 3 * s->point_count + (s->axis + 1 + i) % 3;
        s->points[at] = (float)values[0][i];
        s->normals[at] = (float)values[1][i];
    }
    s->uvs[2 * s->point_count] = (float)u;
    s->uvs[2 * s->point_count++ + 1] = (float)v;
}

static void add_face(shape *s, const size_t *corners, size_t count)
{
    s->counts[s->face_count++] = (int32_t)count;
    for (size_t i = 0; i < count; i++) {
        s->indices[s->index_count++] = (int32_t)corners[i];
    }
}

/* A rectangle at `height` along the axis. A `side` of -1 makes it face the other way. */
static void add_rectangle(shape *s, double half_width, double half_length, double height,
                          double side)
{
    size_t first = s->point_count;
    for (size_t i = 0; i < 4; i++) {
        double u = i == 1 || i == 2;
        double v = i >= 2;
        add_point(s,
                  (kiln_vec3){(2 * u - 1) * half_width * side, (2 * v - 1) * half_length, height},
                  (kiln_vec3){0, 0, side}, u, v);
    }
    add_face(s, (size_t[]){first, first + 1, first + 2, first + 3}, 4);
}

static void revolve(shape *s, const ring *rings, size_t count)
{
    for (size_t r = 0; r < count; r++) {
        for (size_t i = 0; i <= SEGMENTS; i++) {
            double angle = 2 * KILN_PI * (double)(i % SEGMENTS) / SEGMENTS;
            kiln_vec3 normal = {rings[r].normal_out * cos(angle), rings[r].normal_out * sin(angle),
                                rings[r].normal_up};
            add_point(s,
                      (kiln_vec3){rings[r].radius * cos(angle), rings[r].radius * sin(angle),
                                  rings[r].height},
                      kiln_normalized(normal, (kiln_vec3){0, 0, 1}), (double)i / SEGMENTS,
                      (double)r / (double)(count - 1));
        }
        for (size_t i = 0; rings[r].is_joined && i < SEGMENTS; i++) {
            size_t upper = r * (SEGMENTS + 1) + i;
            size_t lower = upper - (SEGMENTS + 1);
            const size_t corners[] = {lower, lower + 1, upper + 1, upper};
            bool starts_at_pole = rings[r - 1].radius == 0;
            size_t pole_count = (size_t)starts_at_pole + (rings[r].radius == 0);
            add_face(s, corners + starts_at_pole, 4 - pole_count);
        }
    }
}

/* Two half spheres. A capsule has the equator twice, with its height between them. */
static void add_round(shape *s, const double *parameters)
{
    ring rings[RINGS + 2];
    size_t count = 0;
    for (size_t half = 0; half < 2; half++) {
        double radius = parameters[half ? TOP_RADIUS : BOTTOM_RADIUS];
        for (size_t i = half && parameters[KIND] == SPHERE; i <= RINGS / 2; i++) {
            size_t step = half * RINGS / 2 + i;
            double angle = KILN_PI * ((double)step / RINGS - 0.5);
            double out = step % RINGS ? cos(angle) : 0;
            double height = radius * sin(angle) + parameters[HEIGHT] * ((double)half - 0.5);
            rings[count] = (ring){radius * out, height, out, sin(angle), count > 0};
            count++;
        }
    }
    revolve(s, rings, count);
}

static void add_cylinder(shape *s, const double *parameters)
{
    double half = parameters[HEIGHT] / 2;
    double bottom = parameters[BOTTOM_RADIUS];
    double top = parameters[TOP_RADIUS];
    const ring rings[] = {{0, -half, 0, -1, false},
                          {bottom, -half, 0, -1, true},
                          {bottom, -half, 2 * half, bottom - top, false},
                          {top, half, 2 * half, bottom - top, true},
                          {top, half, 0, 1, false},
                          {0, half, 0, 1, true}};
    revolve(s, rings, top == 0 ? 4 : KILN_COUNT_OF(rings));
}

bool kiln_usd_make_shape(usd_importer *importer, const double parameters[USD_SHAPE_PARAMETERS],
                         usd_geometry *out)
{
    shape *s = kiln_alloc_zeroed(&importer->stage.temporary, 1, sizeof *s);
    if (!s) {
        return false;
    }
    s->axis = (size_t)parameters[AXIS];
    if (parameters[KIND] == CUBE) {
        double half = parameters[HEIGHT] / 2;
        for (s->axis = 0; s->axis < 3; s->axis++) {
            add_rectangle(s, half, half, half, 1);
            add_rectangle(s, half, half, -half, -1);
        }
    } else if (parameters[KIND] == PLANE) {
        /* The width lies along X, or along Z for a plane that faces X. */
        size_t first = s->axis == 2 ? BOTTOM_RADIUS : TOP_RADIUS;
        add_rectangle(s, parameters[first], parameters[BOTTOM_RADIUS + TOP_RADIUS - first], 0, 1);
    } else if (parameters[KIND] == CYLINDER) {
        add_cylinder(s, parameters);
    } else {
        add_round(s, parameters);
    }
    *out = (usd_geometry){
        .points = {USD_FLOATS, 3, .count = s->point_count, .floats = s->points},
        .normals = {USD_FLOATS, 3, .count = s->point_count, .floats = s->normals},
        .uvs = {USD_FLOATS, 2, .count = s->point_count, .floats = s->uvs},
        .counts = {USD_INTS, 1, .count = s->face_count, .ints = s->counts},
        .indices = {USD_INTS, 1, .count = s->index_count, .ints = s->indices},
    };
    return true;
}
