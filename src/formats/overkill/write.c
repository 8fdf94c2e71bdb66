/* Writing a model: the rest pose in world space, with a mesh for each primitive. The original
 * reads no exponents, so numbers have six decimals. */
#include "anim/pose.h"
#include "base/encoding.h"
#include "base/maths.h"
#include "base/numbers.h"
#include "formats/overkill/overkill.h"
#include "scene/hierarchy.h"
#include "scene/instances.h"
#include "scene/store.h"

typedef struct model_writer {
    kiln_writer *writer;
    const kiln_scene *scene;
    kiln_pose *pose;
    kiln_buffer text;
    KILN_LIST(uint32_t) nodes; /* that have visible triangles */
    uint64_t vertex_count, mesh_count;
    size_t wrapping_count, other_primitive_count, plain_material_count;
} model_writer;

static void put_numbers(kiln_buffer *text, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char digits[KILN_NUMBER_TEXT_SIZE];
        size_t size = kiln_print_six_decimals(digits, fabsf(values[i]) < 5e-7F ? 0 : values[i]);
        while (digits[size - 1] == '0') {
            size--;
        }
        kiln_put_char(text, ' ');
        kiln_put_bytes(text, digits, size - (digits[size - 1] == '.'));
    }
}

static void put_count(kiln_buffer *text, const char *key, uint64_t count)
{
    kiln_put_text(text, key);
    kiln_put_integer(text, count);
    kiln_put_char(text, '\n');
}

/* The format needs normals, so a mesh without them gets smooth ones. */
static void estimate_normals(const kiln_mesh *mesh, bool is_mirrored, const float *positions,
                             float *normals)
{
    memset(normals, 0, 3 * sizeof *normals * mesh->vertex_count);
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const kiln_primitive *part = &mesh->primitives[p];
        for (uint32_t i = 0; part->topology == KILN_TRIANGLES && i < part->index_count; i++) {
            const uint32_t *corners = mesh->indices + part->first_index + (i - i % 3);
            float *sum = normals + 3 * (size_t)corners[i % 3];
            kiln_vec3 face = kiln_triangle_normal(
                kiln_vec3_of_floats(positions + 3 * (size_t)corners[is_mirrored]),
                kiln_vec3_of_floats(positions + 3 * (size_t)corners[!is_mirrored]),
                kiln_vec3_of_floats(positions + 3 * (size_t)corners[2]));
            kiln_vec3_store_floats(
                kiln_add(kiln_vec3_of_floats(sum), kiln_normalized(face, (kiln_vec3){0})), sum);
        }
    }
    for (float *each = normals; each < normals + 3 * (size_t)mesh->vertex_count; each += 3) {
        kiln_vec3_store_floats(kiln_normalized(kiln_vec3_of_floats(each), (kiln_vec3){0, 1, 0}),
                               each);
    }
}

static bool put_vertices(model_writer *w, uint32_t node)
{
    kiln_context *ctx = w->writer->ctx;
    const kiln_mesh *mesh = &w->scene->meshes[w->scene->nodes[node].mesh];
    size_t size = 3 * (size_t)mesh->vertex_count;
    float *floats = kiln_alloc(&ctx->scratch, 2 * size, sizeof *floats);
    bool ok = floats && kiln_pose_vertices(w->pose, node, floats, floats + size) &&
              kiln_check_float_range(ctx, &w->scene->nodes[node], floats, size);
    if (ok && !mesh->normals) {
        estimate_normals(mesh, kiln_pose_is_mirrored(w->pose, node), floats, floats + size);
    }
    for (size_t v = 0; ok && v < mesh->vertex_count; v++) {
        const float *uv = mesh->uv_set_count ? mesh->uvs[0] + 2 * v : kiln_absent_values;
        w->wrapping_count += fabsf(uv[0] - 0.5F) > 0.501F || fabsf(uv[1] - 0.5F) > 0.501F;
        kiln_put_text(&w->text, "v:");
        put_numbers(&w->text, floats + 3 * v, 3);
        put_numbers(&w->text, floats + size + 3 * v, 3);
        put_numbers(&w->text, uv, 2);
        for (size_t i = 0; i < 4; i++) {
            kiln_put_char(&w->text, ' ');
            kiln_put_integer(&w->text, mesh->colors
                                           ? (uint64_t)lrintf(mesh->colors[4 * v + i] * UINT8_MAX)
                                           : UINT8_MAX);
        }
        kiln_put_char(&w->text, '\n');
        ok = kiln_output_drain(w->writer->out, &w->text, false);
    }
    kiln_release(&ctx->scratch, floats, 2 * size * sizeof *floats);
    return ok;
}

static void put_name(kiln_buffer *text, const char *key, kiln_span name)
{
    char line[256];
    name = kiln_span_trim(name);
    snprintf(line, sizeof line, "%.*s", KILN_SHOW(name));
    kiln_make_printable(line);
    kiln_put_text(text, key);
    kiln_put_text(text, *line ? line : "mesh");
    kiln_put_char(text, '\n');
}

/* Materials are files of a project. Those of a model that came from one keep their tags. */
static void put_heading(model_writer *w, const kiln_node *node, const kiln_primitive *primitive)
{
    const char *name =
        primitive->material == KILN_NONE ? "" : w->scene->materials[primitive->material].name;
    bool has_tags = w->scene->source_format == KILN_FORMAT_OVERKILL && strchr(name, '.');
    kiln_span shader = kiln_span_of(has_tags ? name : "standard.standard");
    w->plain_material_count += !has_tags && primitive->material != KILN_NONE;
    put_name(&w->text, "\nmesh: ", kiln_span_of(*name && !has_tags ? name : node->name));
    put_name(&w->text, "material: ", kiln_take_until(&shader, '.'));
    put_name(&w->text, "shader: ", shader);
    put_count(&w->text, "triangles: ", primitive->index_count / 3);
}

static bool put_meshes(model_writer *w, uint32_t node, uint64_t first_vertex)
{
    const kiln_mesh *mesh = &w->scene->meshes[w->scene->nodes[node].mesh];
    bool is_mirrored = kiln_pose_is_mirrored(w->pose, node);
    bool ok = true;
    for (uint32_t p = 0; ok && p < mesh->primitive_count; p++) {
        const kiln_primitive *part = &mesh->primitives[p];
        if (part->topology != KILN_TRIANGLES) {
            continue;
        }
        put_heading(w, &w->scene->nodes[node], part);
        for (size_t i = part->first_index; ok && i < part->first_index + part->index_count;
             i += 3) {
            kiln_put_text(&w->text, "t:");
            for (size_t k = 0; k < 3; k++) {
                kiln_put_char(&w->text, ' ');
                kiln_put_integer(&w->text,
                                 first_vertex + mesh->indices[i + (is_mirrored ? 2 - k : k)]);
            }
            kiln_put_char(&w->text, '\n');
            ok = kiln_output_drain(w->writer->out, &w->text, false);
        }
    }
    return ok;
}

static bool list_nodes(model_writer *w)
{
    kiln_context *ctx = w->writer->ctx;
    const bool *hidden = kiln_hidden_nodes(&ctx->scratch, w->scene);
    bool ok = hidden != NULL;
    for (uint32_t n = 0; ok && n < w->scene->node_count; n++) {
        if (hidden[n] || w->scene->nodes[n].mesh == KILN_NONE) {
            continue;
        }
        const kiln_mesh *mesh = &w->scene->meshes[w->scene->nodes[n].mesh];
        uint32_t count = 0;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            count += mesh->primitives[i].topology == KILN_TRIANGLES;
        }
        w->other_primitive_count += mesh->primitive_count - count;
        w->mesh_count += count;
        w->vertex_count += count ? mesh->vertex_count : 0;
        ok = !count || KILN_APPEND(&ctx->scratch, &w->nodes, n);
    }
    return ok && (w->mesh_count ||
                  kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                            "the scene has no visible triangle, and an Overkill model holds "
                            "nothing else"));
}

static void warn_of_losses(const model_writer *w)
{
    kiln_context *ctx = w->writer->ctx;
    size_t morph_count = 0;
    for (uint32_t i = 0; i < w->scene->mesh_count; i++) {
        morph_count += w->scene->meshes[i].morph_count;
    }
    const struct {
        const char *what;
        size_t count;
    } losses[] = {{"a clip", w->scene->clip_count},
                  {"a skin", w->scene->skin_count},
                  {"a morph", morph_count},
                  {"a camera", w->scene->camera_count},
                  {"a light", w->scene->light_count},
                  {"a material", w->plain_material_count},
                  {"a line or a point", w->other_primitive_count}};
    for (size_t i = 0; i < KILN_COUNT_OF(losses); i++) {
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), losses[i].what,
                        losses[i].count, "an Overkill model has no place for %s, which is left out",
                        losses[i].what);
    }
    kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL,
                    w->wrapping_count, "a UV lies outside 0 to 1, and Overkill repeats no texture");
}

static bool write_model(model_writer *w)
{
    kiln_output *out = w->writer->out;
    bool ok = list_nodes(w) && kiln_output_begin(out, NULL, 0);
    put_count(&w->text, "vertices: ", w->vertex_count);
    for (size_t i = 0; ok && i < w->nodes.count; i++) {
        ok = put_vertices(w, w->nodes.items[i]);
    }
    put_count(&w->text, "\nmeshes: ", w->mesh_count);
    for (uint64_t i = 0, first_vertex = 0; ok && i < w->nodes.count; i++) {
        ok = put_meshes(w, w->nodes.items[i], first_vertex);
        first_vertex += w->scene->meshes[w->scene->nodes[w->nodes.items[i]].mesh].vertex_count;
    }
    warn_of_losses(w);
    return ok && kiln_output_drain(out, &w->text, true) && kiln_output_end(out);
}

bool kiln_overkill_write(kiln_writer *writer)
{
    model_writer w = {.writer = writer,
                      .scene = writer->scene,
                      .pose = kiln_pose_create(writer->scene),
                      .text = {.arena = &writer->ctx->scratch}};
    bool ok = w.pose && kiln_check_scene_instanced(writer->ctx, writer->scene) && write_model(&w);
    kiln_pose_free(w.pose);
    return ok;
}
