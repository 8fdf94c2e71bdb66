/* Drawings, as other programs rasterise them, against a depth buffer that casts its own rays. Each
 * face glows in a colour of its own, so a pixel tells which face it shows. */
#include "support/support.h"

enum { SIDE = 240, PIXELS = SIDE * SIDE, MAX_FACES = 1000, NO_FACE = -1 };

/* Several rays cross a pixel, or the edges of narrow faces would go unnoticed. A pixel is away from
 * edges if all the rays within REACH of its middle meet one face. */
enum {
    RAYS_PER_PIXEL = 3,
    RAYS = SIDE * RAYS_PER_PIXEL,
    REACH = 4,
    AROUND_A_PIXEL = (2 * REACH + 1) * (2 * REACH + 1)
};

typedef struct xyz {
    double x, y, z;
} xyz;

typedef struct model {
    size_t count;
    xyz corners[3 * MAX_FACES];
} model;

typedef struct shot {
    double pitch, yaw; /* degrees */
    double approach;   /* in the model's units */
    bool orthographic;
} shot;

/* The framing that the manual describes. */
typedef struct camera {
    bool orthographic;
    double distance, near_plane, scale;
    xyz middle;
} camera;

static xyz minus(xyz a, xyz b)
{
    return (xyz){a.x - b.x, a.y - b.y, a.z - b.z};
}

static double dot(xyz a, xyz b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static xyz cross(xyz a, xyz b)
{
    return (xyz){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static void add_face(model *faces, xyz a, xyz b, xyz c)
{
    assert_true(faces->count < MAX_FACES);
    memcpy(&faces->corners[3 * faces->count++], (xyz[]){a, b, c}, 3 * sizeof a);
}

/* Never white, which is the background. */
static uint32_t color_of(int face)
{
    uint32_t n = (uint32_t)face;
    return face == NO_FACE
               ? WHITE
               : (n % 10 * 24) << 24 | (n / 10 % 10 * 24) << 16 | (n / 100 * 24) << 8 | 0xFF;
}

static double linear_of(uint32_t byte)
{
    return byte ? pow((byte / 255.0 + 0.055) / 1.055, 2.4) : 0;
}

static void write_model(const model *faces)
{
    FILE *obj = fopen("model.obj", "w");
    FILE *mtl = fopen("model.mtl", "w");
    assert_true(obj && mtl);
    fputs("mtllib model.mtl\n", obj);
    for (size_t i = 0; i < faces->count; i++) {
        uint32_t color = color_of((int)i);
        fprintf(mtl, "newmtl m%zu\nKd 0 0 0\nKe %f %f %f\n", i, linear_of(color >> 24),
                linear_of(color >> 16 & 0xFF), linear_of(color >> 8 & 0xFF));
        for (const xyz *at = &faces->corners[3 * i]; at < &faces->corners[3 * i + 3]; at++) {
            fprintf(obj, "v %.9g %.9g %.9g\n", at->x, at->y, at->z);
        }
        fprintf(obj, "usemtl m%zu\nf -3 -2 -1\n", i);
    }
    assert_int_equal(fclose(obj) | fclose(mtl), 0);
}

/* The middle of the box around the points, and its size. */
static xyz middle_of(const xyz *points, size_t count, xyz *size)
{
    xyz low = points[0];
    xyz high = low;
    for (const xyz *at = points; at < points + count; at++) {
        low = (xyz){fmin(low.x, at->x), fmin(low.y, at->y), fmin(low.z, at->z)};
        high = (xyz){fmax(high.x, at->x), fmax(high.y, at->y), fmax(high.z, at->z)};
    }
    *size = minus(high, low);
    return (xyz){(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2};
}

/* Moves the faces to where an eye at the origin sees them along -Z. */
static camera aim(model *faces, shot view)
{
    size_t count = 3 * faces->count;
    xyz size;
    xyz centre = middle_of(faces->corners, count, &size);
    double a = view.pitch * M_PI / 180;
    double b = view.yaw * M_PI / 180;
    double radius = 0;
    for (xyz *at = faces->corners; at < faces->corners + count; at++) {
        xyz p = minus(*at, centre);
        p = (xyz){p.x * cos(b) + p.z * sin(b), p.y, p.z * cos(b) - p.x * sin(b)};
        *at = (xyz){p.x, p.y * cos(a) - p.z * sin(a), p.y * sin(a) + p.z * cos(a)};
        radius = fmax(radius, sqrt(dot(p, p)));
    }
    camera eye = {view.orthographic, radius / sin(M_PI / 12), .near_plane = radius / 1000};
    xyz *seen = allocate(count, sizeof *seen);
    for (size_t i = 0; i < count; i++) {
        xyz *at = &faces->corners[i];
        double shrink = view.orthographic ? 1 : eye.distance / (eye.distance - at->z);
        seen[i] = (xyz){at->x * shrink, at->y * shrink, 0};
        at->z += view.approach - eye.distance;
    }
    eye.middle = middle_of(seen, count, &size);
    eye.scale = 0.9 * RAYS / fmax(size.x, size.y);
    return eye;
}

/* How far along -Z a ray meets a face, or infinity. */
static double depth_of(const xyz *corners, const camera *eye, int column, int row)
{
    xyz aim_point = {eye->middle.x + (column + 0.5 - RAYS / 2.0) / eye->scale,
                     eye->middle.y - (row + 0.5 - RAYS / 2.0) / eye->scale, 0};
    xyz start = eye->orthographic ? aim_point : (xyz){0};
    xyz ray = {(aim_point.x - start.x) / eye->distance, (aim_point.y - start.y) / eye->distance,
               -1};
    const xyz to[3] = {minus(corners[0], start), minus(corners[1], start),
                       minus(corners[2], start)};
    double u = dot(ray, cross(to[1], to[2]));
    double v = dot(ray, cross(to[2], to[0]));
    if (u * v < 0) {
        return INFINITY;
    }
    double w = dot(ray, cross(to[0], to[1]));
    double depth = -(u * to[0].z + v * to[1].z + w * to[2].z) / (u + v + w);
    return (u + v) * w >= 0 && depth > eye->near_plane ? depth : INFINITY;
}

/* The first and last column, then the first and last row, whose rays may meet a face. */
static void find_rays(const xyz *corners, const camera *eye, int range[4])
{
    xyz seen[3];
    bool passes_eye = false;
    for (size_t i = 0; i < 3; i++) {
        double shrink =
            eye->orthographic ? 1 : eye->distance / fmax(-corners[i].z, eye->near_plane);
        seen[i] = (xyz){RAYS / 2.0 + eye->scale * (corners[i].x * shrink - eye->middle.x),
                        RAYS / 2.0 - eye->scale * (corners[i].y * shrink - eye->middle.y), 0};
        passes_eye |= -corners[i].z < eye->near_plane;
    }
    xyz size;
    xyz middle = middle_of(seen, 3, &size);
    double margin = passes_eye ? INFINITY : 1;
    const double ends[] = {middle.x - size.x / 2 - margin, middle.x + size.x / 2 + margin,
                           middle.y - size.y / 2 - margin, middle.y + size.y / 2 + margin};
    for (size_t i = 0; i < 4; i++) {
        range[i] = (int)fmin(fmax(ends[i], 0), RAYS - 1);
    }
}

static const int *nearest_faces(const model *original, shot view)
{
    model *faces = allocate(1, sizeof *faces);
    *faces = *original;
    camera eye = aim(faces, view);
    int *nearest = allocate(RAYS, RAYS * sizeof *nearest);
    double *depths = allocate(RAYS, RAYS * sizeof *depths);
    for (int ray = 0; ray < RAYS * RAYS; ray++) {
        nearest[ray] = NO_FACE;
        depths[ray] = INFINITY;
    }
    for (size_t i = 0; i < faces->count; i++) {
        int range[4];
        find_rays(&faces->corners[3 * i], &eye, range);
        for (int row = range[2]; row <= range[3]; row++) {
            for (int column = range[0]; column <= range[1]; column++) {
                double depth = depth_of(&faces->corners[3 * i], &eye, column, row);
                if (depth < depths[row * RAYS + column]) {
                    depths[row * RAYS + column] = depth;
                    nearest[row * RAYS + column] = (int)i;
                }
            }
        }
    }
    return nearest;
}

/* `style` is attributes for the whole drawing. */
static picture rasterised(shot view, const char *background, const char *style)
{
    expect_success(run_meshkiln("draw", "model.obj", "-o", "model.svg", "--edges", "none",
                                "--background", background, "--size", text_of("%d", SIDE),
                                "--rotate", text_of("%f,%f,0", view.pitch, view.yaw), "--position",
                                text_of("0,0,%f", view.approach),
                                view.orthographic ? "--orthographic" : "--fov=30"));
    write_text("model.svg", replaced(read_text("model.svg"), "<svg ", text_of("<svg %s ", style)));
    const char *const rsvg[] = {"timeout", "20", "rsvg-convert", "model.svg", NULL};
    return decode_png(expect_success(run_program((run_setup){0}, rsvg)).out);
}

static int middle_ray(int pixel)
{
    return (pixel / SIDE * RAYS + pixel % SIDE) * RAYS_PER_PIXEL + RAYS_PER_PIXEL / 2 * (RAYS + 1);
}

/* How many of the rays around a pixel meet this face first. */
static int count_around(const int *nearest, int pixel, int face)
{
    int count = 0;
    for (int row = -REACH; row <= REACH; row++) {
        for (int column = -REACH; column <= REACH; column++) {
            count += nearest[middle_ray(pixel) + row * RAYS + column] == face;
        }
    }
    return count;
}

static bool is_on_rim(int pixel)
{
    return (pixel % SIDE + 1) % SIDE < 2 || (pixel / SIDE + 1) % SIDE < 2;
}

static bool is_like(uint32_t a, uint32_t b)
{
    for (unsigned shift = 0; shift < 32; shift += 8) {
        if (abs((int)(a >> shift & 0xFF) - (int)(b >> shift & 0xFF)) > 8) {
            return false;
        }
    }
    return true;
}

/* With neither seams nor smoothing, even the pixels on edges must be right. */
static void expect_exact_polygons(const int *nearest, shot view)
{
    picture image = rasterised(view, "white", "shape-rendering='crispEdges' stroke-opacity='0'");
    int covered = 0;
    int wrong = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        int face = nearest[middle_ray(pixel)];
        covered += face != NO_FACE;
        wrong += !is_like(image.pixels[pixel], color_of(face));
    }
    assert_in_range(wrong, 0, covered / 200);
}

/* The background that both agree on is not counted, or it would hide wrong faces. */
static void expect_same_faces(const model *faces, shot view)
{
    write_model(faces);
    const int *nearest = nearest_faces(faces, view);
    picture image = rasterised(view, "white", "");
    int compared = 0;
    int wrong = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        int face = nearest[middle_ray(pixel)];
        if (!is_on_rim(pixel) && count_around(nearest, pixel, face) == AROUND_A_PIXEL) {
            compared += face != NO_FACE;
            wrong += !is_like(image.pixels[pixel], color_of(face));
        }
    }
    if (compared < PIXELS / 20 || wrong > compared / 200) {
        fail_with("%d of %d pixels show another face", wrong, compared);
    }
    expect_exact_polygons(nearest, view);
}

static void expect_same_faces_all_round(const model *faces)
{
    expect_same_faces(faces, (shot){.pitch = 18, .yaw = -30});
    expect_same_faces(faces, (shot){.orthographic = true});
    expect_same_faces(faces, (shot){.pitch = -35, .yaw = 160});
}

/* A ring whose tube is `thickness` wide, and which runs through itself if it also has waves. */
static const model *ring(double thickness, double waves)
{
    enum { AROUND = 20, ACROSS = 8 };
    model *faces = allocate(1, sizeof *faces);
    for (int i = 0; i < AROUND * ACROSS; i++) {
        xyz quad[4];
        for (int k = 0; k < 4; k++) {
            double u = (i % AROUND + k % 2) * 2 * M_PI / AROUND;
            int row = i / AROUND + k / 2;
            double v = row * 2 * M_PI / ACROSS;
            double reach = 1 - waves * (1 + cos(2 * u)) + thickness * cos(v);
            quad[k] =
                (xyz){reach * cos(u), reach * sin(u), thickness * sin(v) + waves * sin(u) / 2};
        }
        add_face(faces, quad[0], quad[1], quad[3]);
        add_face(faces, quad[0], quad[3], quad[2]);
    }
    return faces;
}

static model *scattered(size_t count, double size)
{
    model *faces = allocate(1, sizeof *faces);
    generator source = {count};
    for (size_t i = 0; i < count; i++) {
        xyz at[4];
        for (size_t k = 0; k < 4; k++) {
            double reach = k < 3 ? size : 1;
            at[k].x = random_between(&source, -reach, reach);
            at[k].y = random_between(&source, -reach, reach);
            at[k].z = random_between(&source, -reach, reach);
        }
        add_face(faces, minus(at[0], at[3]), minus(at[1], at[3]), minus(at[2], at[3]));
    }
    return faces;
}

TEST(a_drawing_of_a_concave_model_shows_the_nearest_faces)
{
    expect_same_faces_all_round(ring(0.45, 0));
}

TEST(a_drawing_of_a_self_crossing_surface_shows_the_nearest_faces)
{
    expect_same_faces_all_round(ring(0.6, 0.4));
}

TEST(a_drawing_of_crossing_triangles_of_either_winding_shows_the_nearest)
{
    expect_same_faces_all_round(scattered(60, 1.5));
}

TEST(a_drawing_of_triangles_that_overlap_in_a_cycle_shows_the_nearest)
{
    model *faces = allocate(1, sizeof *faces);
    for (int i = 0; i < 3; i++) {
        double c = cos(i * 2 * M_PI / 3);
        double s = sin(i * 2 * M_PI / 3);
        add_face(faces, (xyz){-2 * c - 0.2 * s, 0.2 * c - 2 * s, -0.5},
                 (xyz){-2 * c - 1.2 * s, 1.2 * c - 2 * s, -0.5},
                 (xyz){2.5 * c - 0.6 * s, 0.6 * c + 2.5 * s, 0.5});
    }
    expect_same_faces_all_round(faces);
}

TEST(a_large_face_shows_between_many_small_ones)
{
    model *faces = scattered(400, 0.08);
    add_face(faces, (xyz){-1.5, -1, 0}, (xyz){1.5, -1, 0}, (xyz){0, 1.5, 0});
    write_model(faces);

    /* Many are needles whose tips pass between the rays, so "away from edges" cannot be told. */
    const shot view = {.pitch = 10, .yaw = 10};
    expect_exact_polygons(nearest_faces(faces, view), view);
}

TEST(a_drawing_is_clipped_at_the_near_plane)
{
    model *faces = scattered(12, 1);
    add_face(faces, (xyz){-4, -0.3, -4}, (xyz){4, -0.3, -4}, (xyz){0, -0.3, 4});
    add_face(faces, (xyz){0.4, -4, 4}, (xyz){0.4, 4, 4}, (xyz){0.4, 0, -4});
    for (int approach = 18; approach <= 22; approach += 2) {
        expect_same_faces(faces, (shot){.pitch = 2, .yaw = 3, .approach = approach});
    }
}

TEST(no_crack_shows_between_the_faces_of_a_drawing)
{
    const model models[] = {*ring(0.6, 0.4), *scattered(60, 1.5)};
    const shot view = {.pitch = 18, .yaw = -30};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        write_model(&models[i]);
        const int *nearest = nearest_faces(&models[i], view);
        picture image = rasterised(view, "transparent", "");
        int covered = 0;
        int leaking = 0;
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            if (!is_on_rim(pixel) && count_around(nearest, pixel, NO_FACE) == 0) {
                covered++;
                leaking += (image.pixels[pixel] & 0xFF) < 250;
            }
        }
        assert_in_range(covered, PIXELS / 10, PIXELS);
        assert_int_equal(leaking, 0);
    }
}
