#include "plot.h"

#include "base/numbers.h"

/* The original's value, which shows in the fourth decimal of its output. */
static const double ORIGINAL_PI = 3.14159;

static const char HEADER[] = "newgraph\n\n"
                             "xaxis min 0 max 100 size 2 hash 0 nodraw\n"
                             "yaxis min 0 max 100 size 2 hash 0 nodraw\n\n"
                             "newline poly pfill 0 pts 0 0  100 0  100 100  0 100\n\n";

/* The eye looks along +Z, and the rotation about Y is left-handed. */
static void transform_to_eye_space(obj_model *model, viewpoint view)
{
    double a = view.x_degrees * ORIGINAL_PI / 180;
    double b = view.y_degrees * ORIGINAL_PI / 180;
    const kiln_vec3 x = {cos(b), 0, sin(b)};
    const kiln_vec3 y = {-sin(a) * sin(b), cos(a), sin(a) * cos(b)};
    const kiln_vec3 z = {-cos(a) * sin(b), -sin(a), cos(a) * cos(b)};
    kiln_matrix view_matrix = kiln_matrix_of_columns(x, y, z, (kiln_vec3){0, 0, view.distance});
    for (size_t i = 0; i < model->vertices.count; i++) {
        model->vertices.items[i] = kiln_transform_point(&view_matrix, model->vertices.items[i]);
    }
}

static float project(double across, double depth)
{
    double focal_length = 1 / tan(ORIGINAL_PI / 4);
    return (float)(50 * (1 + focal_length * across / (depth == 0 ? 1 : depth)));
}

static void put_triangle(kiln_buffer *text, const kiln_vec3 *vertices, const triangle *face)
{
    static const char *const leads[] = {
        "newline poly linethickness 0 gray 0.000000 pfill ", " pts ", " ", "  ", " ", "  ", " "};
    const kiln_vec3 at[3] = {vertices[face->corners[0]], vertices[face->corners[1]],
                             vertices[face->corners[2]]};
    kiln_vec3 normal = kiln_normalized(kiln_triangle_normal(at[0], at[1], at[2]), (kiln_vec3){0});
    float numbers[KILN_COUNT_OF(leads)] = {(float)-normal.z};
    bool is_drawn = kiln_dot(normal, at[0]) < 0;
    for (size_t i = 0; i < 3; i++) {
        numbers[1 + 2 * i] = project(at[i].x, at[i].z);
        numbers[2 + 2 * i] = project(at[i].y, at[i].z);

        /* jgraph hangs on "nan" and "inf". */
        is_drawn = is_drawn && isfinite(numbers[1 + 2 * i]) && isfinite(numbers[2 + 2 * i]);
    }
    if (!is_drawn) {
        return;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(leads); i++) {
        char digits[KILN_NUMBER_TEXT_SIZE];
        kiln_put_text(text, leads[i]);
        kiln_put_bytes(text, digits, kiln_print_six_decimals(digits, numbers[i]));
    }
    kiln_put_text(text, "\n\n");
}

bool plot(kiln_output *out, obj_model *model, viewpoint view)
{
    kiln_buffer text = {.arena = &out->ctx->scratch};
    transform_to_eye_space(model, view);
    kiln_put_text(&text, HEADER);
    for (size_t i = 0; i < model->triangles.count; i++) {
        put_triangle(&text, model->vertices.items, &model->triangles.items[i]);
        if (!kiln_output_drain(out, &text, false)) {
            return false;
        }
    }
    return kiln_output_drain(out, &text, true) && kiln_output_end(out);
}
