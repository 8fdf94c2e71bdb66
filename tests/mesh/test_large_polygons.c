/* The sweep that triangulates large polygons. */
#include "support/support.h"

#include "mesh/sweep.h"

enum { MAX_CORNERS = 2000 };

typedef struct outline {
    kiln_vec3 points[MAX_CORNERS];
    uint32_t sizes[MAX_CORNERS];
    size_t count;
    size_t ring_count;
} outline;

static void add_corner(outline *to, double x, double y)
{
    to->points[to->count++] = (kiln_vec3){x, y, 0};
    to->sizes[to->ring_count - 1]++;
}

static void add_square(outline *to, double x, double y, double side, bool clockwise)
{
    to->ring_count++;
    add_corner(to, x, y);
    add_corner(to, x + side * !clockwise, y + side * clockwise);
    add_corner(to, x + side, y + side);
    add_corner(to, x + side * clockwise, y + side * !clockwise);
}

/* Returns the area of the triangles, none of which may face backwards; or 0 if the sweep gives up.
 */
static double swept_area(outline *polygon, bool allows_flat)
{
    uint32_t vertices[MAX_CORNERS];
    for (uint32_t i = 0; i < polygon->count; i++) {
        vertices[i] = i;
    }
    kiln_budget budget = {.limit = SIZE_MAX};
    kiln_tessellator tess = {.arena = {.budget = &budget},
                             .points = {polygon->points, polygon->count, MAX_CORNERS}};
    bool ok = kiln_sweep_polygon(
        &tess, &(kiln_face_run){vertices, polygon->sizes, 0, polygon->ring_count, KILN_SHADE_FLAT});
    double area = 0;
    for (size_t i = 0; i < tess.triangles.count; i += 3) {
        const uint32_t *t = tess.triangles.items + i;
        double twice = kiln_triangle_normal(polygon->points[t[0]], polygon->points[t[1]],
                                            polygon->points[t[2]])
                           .z;
        ok = ok && (twice > 0 || (allows_flat && twice == 0));
        area += twice / 2;
    }
    kiln_tessellator_free(&tess);
    assert_true(ok);
    return area;
}

static double area_of(const outline *polygon)
{
    double area = 0;
    for (size_t i = 2; i < polygon->count; i++) {
        area +=
            kiln_triangle_normal(polygon->points[0], polygon->points[i - 1], polygon->points[i]).z /
            2;
    }
    return area;
}

static void rotate_90_degrees(outline *polygon)
{
    for (size_t i = 0; i < polygon->count; i++) {
        polygon->points[i] = (kiln_vec3){-polygon->points[i].y, polygon->points[i].x, 0};
    }
}

static void expect_area_in_four_rotations(outline *polygon, double area, bool allows_flat)
{
    for (size_t i = 0; i < 4; i++) {
        expect_near(swept_area(polygon, allows_flat), area);
        rotate_90_degrees(polygon);
    }
}

TEST(the_sweep_tiles_stars_combs_and_spirals)
{
    generator source = {11};
    for (size_t round = 0; round < 30; round++) {
        outline star = {.ring_count = 1};
        outline comb = {.ring_count = 1};
        outline spiral = {.ring_count = 1};
        size_t half = 10 + random_below(&source, 300);
        for (size_t i = 0; i < 2 * half; i++) {
            double angle = M_PI * (double)i / (double)half;
            double radius = random_between(&source, 0.1, 5);
            add_corner(&star, radius * cos(angle), radius * sin(angle));
            bool is_back = i >= half;
            double along = (double)(is_back ? 2 * half - 1 - i : i);
            add_corner(&comb, along, (is_back ? 1.0 : -1.0) * (1 + random_below(&source, 3)));
            radius = 10 + along / 4 - is_back;
            add_corner(&spiral, radius * cos(along * M_PI / 4), radius * sin(along * M_PI / 4));
        }
        expect_area_in_four_rotations(&star, area_of(&star), false);
        expect_area_in_four_rotations(&comb, area_of(&comb), false);
        expect_area_in_four_rotations(&spiral, area_of(&spiral), false);
    }
}

TEST(the_sweep_leaves_holes_open_with_either_winding)
{
    generator source = {12};
    outline grid = {0};
    add_square(&grid, 0, 0, 41, false);
    for (size_t row = 1; row < 41; row += 2) {
        for (size_t column = 1; column < 41; column += 2) {
            add_square(&grid, (double)column, (double)row, 1, random_below(&source, 2));
        }
    }
    expect_area_in_four_rotations(&grid, 41 * 41 - 400, false);
}

TEST(the_sweep_takes_repeated_corners_and_bridges_to_holes)
{
    static const double corners[][2] = {{0, 0}, {9, 0}, {9, 0}, {9, 9}, {0, 9}, {0, 5}, {3, 5},
                                        {3, 7}, {6, 7}, {6, 3}, {3, 3}, {3, 5}, {0, 5}, {0, 0}};
    outline keyhole = {.ring_count = 1};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        add_corner(&keyhole, corners[i][0], corners[i][1]);
    }
    expect_area_in_four_rotations(&keyhole, 81 - 12, true);
}

/* On so coarse a grid, corners coincide, line up and lie on edges in every way. */
TEST(the_sweep_gives_up_on_a_self_intersecting_polygon_or_covers_its_area)
{
    generator source = {13};
    size_t covered = 0;
    outline *polygon = allocate(1, sizeof *polygon);
    for (size_t round = 0; round < 20000; round++) {
        polygon->count = polygon->sizes[0] = 0;
        polygon->ring_count = 1;
        for (size_t i = 4 + random_below(&source, round % 8 ? 5 : 40); i; i--) {
            add_corner(polygon, random_below(&source, 5), random_below(&source, 5));
        }
        double area = swept_area(polygon, true);
        if (area > 0) {
            expect_near(area, fabs(area_of(polygon)));
            covered++;
        }
    }
    assert_in_range(covered, 1000, 19000);
}
