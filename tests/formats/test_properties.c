/* Seeded sweeps of the numeric kernels against plain references. */
#include "base/maths.h"
#include "base/numbers.h"
#include "base/scan.h"
#include "support/support.h"

static void expect_parsed_as_strtof_does(const char *number)
{
    char text[160];
    size_t length = strlen(number);
    size_t padded = (size_t)snprintf(text, sizeof text, "%s%*s", number, KILN_NUMBER_LOOKAHEAD, "");
    float expected = strtof(number, NULL);

    /* With room after the number the fast path reads it, and without, the general one. */
    const size_t sizes[] = {length, padded};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        float value = NAN;
        const char *end = kiln_parse_float(text, text + sizes[i], &value, &(bool){false});
        if (end != text + length || value != expected || !signbit(value) != !signbit(expected)) {
            fail_with("\"%s\" is read as %a, but is %a", number, value, expected);
        }
    }
}

TEST(random_decimals_are_parsed_as_strtof_does)
{
    generator source = {1};
    for (size_t round = 0; round < 100000; round++) {
        char text[64] = "-";
        char *end = text + random_below(&source, 2);
        uint32_t count = 1 + random_below(&source, 20);
        uint32_t point = random_below(&source, count + 2);
        for (uint32_t i = 0; i < count; i++) {
            end = stpcpy(end, i == point ? "." : "");
            *end++ = (char)('0' + random_below(&source, 10));
        }
        *end = '\0';
        if (!random_below(&source, 4)) {
            sprintf(end, "e%d", (int)random_below(&source, 100) - 60);
        }
        expect_parsed_as_strtof_does(text);
    }
}

TEST(decimals_nearly_halfway_between_floats_are_rounded_once)
{
    generator source = {2};
    for (size_t round = 0; round < 50000; round++) {
        float low = (float)exp2(random_between(&source, -4, 26));
        char text[64];
        snprintf(text, sizeof text, "%.*g", 13 + (int)random_below(&source, 5),
                 ((double)low + nextafterf(low, INFINITY)) / 2);
        expect_parsed_as_strtof_does(text);
    }
}

TEST(floats_are_printed_to_read_back_and_as_printf_rounds_them)
{
    generator source = {3};
    for (size_t round = 0; round < 50000; round++) {
        float value =
            (float)(random_between(&source, -1, 1) * exp2(random_between(&source, -40, 100)));
        value = round % 2 ? value : (float)random_below(&source, 4096) / 128; /* exact ties */
        char text[KILN_NUMBER_TEXT_SIZE + 1];
        char expected[KILN_NUMBER_TEXT_SIZE];
        text[kiln_print_float(text, value)] = '\0';
        assert_true(strtof(text, NULL) == value);
        text[kiln_print_six_decimals(text, value)] = '\0';
        snprintf(expected, sizeof expected, "%f", value);
        assert_string_equal(text, expected);
    }
}

static const char *random_text(generator *source, size_t size)
{
    static const char usual[] = " \t\r\n12";
    char *text = allocate(size, 1);
    for (size_t i = 0; i < size; i++) {
        uint32_t choice = random_below(source, 512);
        text[i] = (char)(choice < 256 ? (int)choice : usual[choice % strlen(usual)]);
    }
    return text;
}

TEST(the_vector_scan_marks_what_the_portable_one_does)
{
    generator source = {4};
    const char *text = random_text(&source, KILN_SCAN_BLOCK + 64);
    for (size_t round = 0; round < 128; round++) {
        uint64_t quick[KILN_SCAN_MASKS];
        uint64_t portable[KILN_SCAN_MASKS];
        kiln_mark_quickly(text + round / 2, KILN_SCAN_MASKS, round % 2, quick);
        kiln_mark_portably(text + round / 2, KILN_SCAN_MASKS, round % 2, portable);
        assert_memory_equal(quick, portable, sizeof quick);
    }
}

TEST(words_are_counted_across_blocks_of_any_length)
{
    generator source = {5};
    for (size_t round = 0; round < 260; round++) {
        size_t size = round < 130 ? round : KILN_SCAN_BLOCK + round - 195;
        const char *text = random_text(&source, size);
        size_t count = 0;
        for (size_t i = 0; i < size; i++) {
            count += !kiln_is_space(text[i]) && (!i || kiln_is_space(text[i - 1]));
        }
        assert_int_equal(kiln_count_words((kiln_span){text, size}), count);
    }
}

/* `points` has x and y for each corner of a counter-clockwise polygon. */
static void expect_tiled(const double *points, uint32_t count)
{
    float *positions = allocate(count, 3 * sizeof *positions);
    uint32_t *indices = allocate(count, sizeof *indices);
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        const double *next = points + 2 * ((i + 1) % count);
        area += (points[2 * i] * next[1] - points[2 * i + 1] * next[0]) / 2;
        positions[3 * i + 1] = (float)points[2 * i];
        positions[3 * i + 2] = (float)points[2 * i + 1];
        indices[i] = (uint32_t)i;
    }
    kiln_scene *scene = empty_scene();
    const kiln_polygons polygon = {.vertex_count = count,
                                   .positions = positions,
                                   .face_count = 1,
                                   .face_sizes = &count,
                                   .indices = indices};
    kiln_add_node(scene, NULL, KILN_NONE);
    scene->nodes->mesh = kiln_add_mesh(scene, &polygon, KILN_NONE, NULL);
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, count - 2);
    expect_near(whole.area, area);
    expect_facing(whole, 1, 0, 0);
}

TEST(random_concave_polygons_keep_their_area_and_facing)
{
    generator source = {6};
    for (size_t round = 0; round < 200; round++) {
        double points[2 * 100];
        uint32_t count = 4 + random_below(&source, round % 4 ? 6 : 96);
        for (size_t i = 0; i < count; i++) {
            double angle = 2 * M_PI * ((double)i + random_between(&source, 0, 0.9)) / count;
            double radius = random_between(&source, 0.1, 5);
            points[2 * i] = radius * cos(angle);
            points[2 * i + 1] = radius * sin(angle);
        }
        expect_tiled(points, count);
    }
}

/* Corners on a grid often line up, as those of a floor plan do. */
TEST(polygons_on_a_grid_get_no_triangle_without_area)
{
    generator source = {7};
    for (size_t round = 0; round < 200; round++) {
        double points[4 * 12];
        size_t columns = 3 + random_below(&source, 10);
        for (size_t i = 0; i < 2 * columns; i++) {
            bool is_top = i >= columns;
            points[2 * i] = (double)(is_top ? 2 * columns - 1 - i : i);
            points[2 * i + 1] = (is_top ? 1.0 : -1.0) * (1 + random_below(&source, 3));
        }
        expect_tiled(points, (uint32_t)(2 * columns));
    }
}

static kiln_transform random_transform(generator *source)
{
    kiln_transform transform;
    double axis[3];
    for (size_t i = 0; i < 3; i++) {
        axis[i] = random_between(source, -1, 1);
        transform.translation[i] = random_between(source, -9, 9);
        transform.scale[i] = random_between(source, 0.1, 4) * (random_below(source, 3) ? 1 : -1);
    }
    double degrees = random_below(source, 4) ? random_between(source, -180, 180) : 180;
    kiln_quat_store(kiln_quat_from_axis_angle(kiln_vec3_of(axis), kiln_radians(degrees)),
                    transform.rotation);
    return transform;
}

static void expect_same_matrix(kiln_matrix actual, kiln_matrix expected)
{
    for (size_t i = 0; i < 16; i++) {
        expect_within(actual.m[i], expected.m[i], 1e-7);
    }
}

static kiln_matrix product_of(const kiln_transform *outer, const kiln_transform *inner)
{
    kiln_matrix a = kiln_matrix_of_transform(outer);
    kiln_matrix b = kiln_matrix_of_transform(inner);
    return kiln_matrix_multiply(&a, &b);
}

TEST(a_split_matrix_joins_again_even_if_mirrored_or_flat)
{
    generator source = {8};
    for (size_t round = 0; round < 4000; round++) {
        kiln_transform transform = random_transform(&source);
        for (size_t i = 0; i < 3; i++) {
            transform.scale[i] *= random_below(&source, 5) != 0;
        }
        kiln_matrix matrix = kiln_matrix_of_transform(&transform);
        assert_true(kiln_matrix_decompose(&matrix, &transform));
        expect_same_matrix(kiln_matrix_of_transform(&transform), matrix);
    }
}

TEST(any_matrix_splits_exactly_into_two_transforms)
{
    generator source = {9};
    for (size_t round = 0; round < 4000; round++) {
        double rows[12];
        for (size_t i = 0; i < COUNT_OF(rows); i++) {
            rows[i] = round % 2 ? random_between(&source, -3, 3) : random_below(&source, 3) - 1.0;
        }
        kiln_matrix matrix = kiln_matrix_of_rows(rows);
        kiln_transform outer;
        kiln_transform inner;
        kiln_matrix_decompose_sheared(&matrix, &outer, &inner);
        expect_same_matrix(product_of(&outer, &inner), matrix);
    }
}

TEST(joined_transforms_equal_the_product_of_their_matrices)
{
    generator source = {10};
    for (size_t round = 0; round < 4000; round++) {
        kiln_transform outer = random_transform(&source);
        kiln_transform inner = random_transform(&source);
        bool is_uniform = round % 2;
        if (is_uniform) {
            outer.scale[1] = outer.scale[2] = outer.scale[0];
        }
        kiln_matrix product = product_of(&outer, &inner);
        if (kiln_transform_compose(&outer, &inner)) {
            expect_same_matrix(kiln_matrix_of_transform(&outer), product);
        } else {
            assert_false(is_uniform);
        }
    }
}
