/* Writing binary PLY: every visible mesh as one, posed and in world space. */
#include "anim/pose.h"
#include "base/encoding.h"
#include "base/maths.h"
#include "base/sizes.h"
#include "formats/ply/ply.h"
#include "image/image.h"
#include "io/flatten.h"
#include "scene/material.h"
#include "scene/material_table.h"
#include "scene/outlines.h"
#include "scene/store.h"

enum { MAX_FACE_SIZE = UINT8_MAX }; /* many readers expect a face's size in one byte */

typedef struct ply_writer {
    kiln_flattener flat;
    kiln_buffer out;
    bool has_normals, has_uvs, has_colors;
    uint32_t attribute_count; /* the first of every mesh, which all have alike */
    uint32_t image;           /* the base colour map of every primitive; or KILN_NONE */
    const char *image_file;
} ply_writer;

/* Only scalars that PLY can name, and that no reader would take for a standard property. */
static bool is_writable(const kiln_attribute *attribute)
{
    const char *name = attribute->name;
    bool is_plain =
        attribute->width == 1 && attribute->morph == KILN_NONE && name[0] == '_' && name[1];
    for (const char *at = name; *at; at++) {
        is_plain &= *at > ' ' && *at < 0x7F;
    }
    return is_plain &&
           !kiln_is_among(kiln_span_of(name + 1), "x y z nx ny nz s t red green blue alpha");
}

static uint32_t common_attribute_count(const kiln_mesh *first, const kiln_mesh *mesh,
                                       uint32_t limit)
{
    uint32_t count = 0;
    while (count < limit && count < mesh->attribute_count &&
           is_writable(&mesh->attributes[count]) &&
           strcmp(mesh->attributes[count].name, first->attributes[count].name) == 0) {
        count++;
    }
    return count;
}

/* TextureFile applies an image to the first UV set as it is. */
static uint32_t plain_image_of(const kiln_scene *scene, uint32_t material)
{
    if (material == KILN_NONE ||
        !kiln_has_image(scene, &scene->materials[material], KILN_MAP_BASE_COLOR)) {
        return KILN_NONE;
    }
    const kiln_texture *map = &scene->materials[material].maps[KILN_MAP_BASE_COLOR];
    bool is_plain = !map->uv_set && map->rotation == 0 && map->offset[0] == 0 &&
                    map->offset[1] == 0 && map->scale[0] == 1 && map->scale[1] == 1;
    return is_plain ? map->image : KILN_NONE;
}

static void choose_properties(ply_writer *ply)
{
    const kiln_scene *scene = ply->flat.writer->scene;
    const kiln_mesh *first = kiln_instance_mesh(&ply->flat, 0);
    ply->has_normals = true;
    ply->attribute_count = first->attribute_count;
    ply->image = plain_image_of(scene, first->primitives->material);
    for (size_t i = 0; i < ply->flat.nodes.count; i++) {
        const kiln_mesh *mesh = kiln_instance_mesh(&ply->flat, i);
        ply->has_normals &= mesh->normals != NULL;
        ply->has_uvs |= mesh->uv_set_count > 0;
        ply->has_colors |= mesh->colors != NULL;
        ply->attribute_count = common_attribute_count(first, mesh, ply->attribute_count);
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            if (plain_image_of(scene, mesh->primitives[p].material) != ply->image) {
                ply->image = KILN_NONE;
            }
        }
    }
    if (!ply->has_uvs || !kiln_output_has_folder(ply->flat.writer->out)) {
        ply->image = KILN_NONE;
    }
}

/* Whether reading the file back would give the same material. */
static bool is_kept(const ply_writer *ply, const kiln_material *material)
{
    bool is_plain = !material->unlit && !material->double_sided;
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        is_plain &= kiln_factor_is_default(material, row);
    }
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        is_plain &= kiln_texture_of(material, slot)->image == (slot ? KILN_NONE : ply->image);
    }
    return is_plain;
}

static void warn_of_losses(const ply_writer *ply)
{
    const kiln_flattener *flat = &ply->flat;
    const kiln_scene *scene = flat->writer->scene;
    for (uint32_t i = 0; i < scene->material_count; i++) {
        kiln_warn_left_out(flat, "a material, beyond one base colour image for the whole file",
                           !is_kept(ply, &scene->materials[i]));
    }
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        const kiln_mesh *mesh = &scene->meshes[i];
        kiln_warn_left_out(flat, "a second UV set", mesh->uv_set_count > 1);
        kiln_warn_left_out(flat, "a set of normals that other meshes lack",
                           mesh->normals && !ply->has_normals);
        kiln_warn_left_out(flat, "a custom attribute that is no scalar of every mesh",
                           mesh->attribute_count > ply->attribute_count);
    }
    kiln_context *ctx = flat->writer->ctx;
    const uint64_t *counts = flat->element_counts;
    kiln_warn_about(
        ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL,
        counts[KILN_TRIANGLES] || counts[KILN_LINES] ? kiln_saturated_size(counts[KILN_POINTS]) : 0,
        "beside faces or lines, a point is only an unused vertex, which readers may drop");
}

static bool write_image(ply_writer *ply)
{
    kiln_writer *writer = ply->flat.writer;
    if (ply->image == KILN_NONE) {
        return true;
    }
    const kiln_image *image = &writer->scene->images[ply->image];
    ply->image_file =
        kiln_output_companion_name(writer->out, kiln_path_stem(kiln_span_of(image->name)),
                                   kiln_image_extension(image->format));
    if (ply->image_file && strpbrk(ply->image_file, "\r\n")) {
        return kiln_fail(writer->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(writer->ctx->name),
                         "PLY cannot refer to an image whose name has a line break; choose another "
                         "name for the output");
    }
    return ply->image_file &&
           kiln_output_file_of(writer->out, ply->image_file,
                               (kiln_span){(const char *)image->data, image->size});
}

static void put_line(kiln_buffer *out, const char *start, const char *end)
{
    kiln_put_text(out, start);
    kiln_put_text(out, end);
    kiln_put_char(out, '\n');
}

static void put_element(kiln_buffer *out, const char *start, uint64_t count)
{
    kiln_put_text(out, start);
    kiln_put_integer(out, count);
    kiln_put_char(out, '\n');
}

static bool put_comments(ply_writer *ply)
{
    const char *copyright = ply->flat.writer->scene->copyright;
    put_line(&ply->out, "comment ", "meshkiln");
    if (ply->image_file) {
        put_line(&ply->out, "comment TextureFile ", ply->image_file);
    }
    if (!copyright) {
        return true;
    }
    char *line = kiln_span_copy(ply->out.arena, kiln_span_of(copyright));
    if (!line) {
        return false;
    }
    kiln_make_printable(line);

    /* Some readers look for this word anywhere in the header. */
    for (char *at = line; (at = strstr(at, "end_header"));) {
        at[strlen("end")] = ' ';
    }
    put_line(&ply->out, "comment Copyright: ", line);
    return true;
}

static uint64_t count_faces(const kiln_flattener *flat)
{
    uint64_t count = flat->element_counts[KILN_TRIANGLES];
    for (size_t i = 0; i < flat->nodes.count; i++) {
        const kiln_mesh *mesh = kiln_instance_mesh(flat, i);
        for (uint32_t p = 0; mesh->outlines && p < mesh->primitive_count; p++) {
            for (size_t at = 0; at < mesh->primitives[p].index_count;) {
                kiln_face face = kiln_face_at(mesh, &mesh->primitives[p], at, MAX_FACE_SIZE);
                count -= face.size > 3 ? face.size - 3 : 0;
                at += face.index_count;
            }
        }
    }
    return count;
}

static bool put_header(ply_writer *ply)
{
    kiln_buffer *out = &ply->out;
    const uint64_t *counts = ply->flat.element_counts;
    kiln_put_text(out, "ply\nformat binary_little_endian 1.0\n");
    if (!put_comments(ply)) {
        return false;
    }
    put_element(out, "element vertex ", ply->flat.vertex_count);
    for (size_t i = 0; i < 3; i++) {
        put_line(out, ply->flat.is_far ? "property double " : "property float ",
                 (const char[]){(char)('x' + i), '\0'});
    }
    if (ply->has_normals) {
        kiln_put_text(out, "property float nx\nproperty float ny\nproperty float nz\n");
    }
    if (ply->has_uvs) {
        kiln_put_text(out, "property float s\nproperty float t\n");
    }
    if (ply->has_colors) {
        kiln_put_text(out, "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                           "property uchar alpha\n");
    }
    for (uint32_t i = 0; i < ply->attribute_count; i++) {
        put_line(out, "property float ", kiln_instance_mesh(&ply->flat, 0)->attributes[i].name + 1);
    }
    if (counts[KILN_TRIANGLES]) {
        put_element(out, "element face ", count_faces(&ply->flat));
        kiln_put_text(out, "property list uchar int vertex_indices\n");
    }
    if (counts[KILN_LINES]) {
        put_element(out, "element edge ", counts[KILN_LINES]);
        kiln_put_text(out, "property int vertex1\nproperty int vertex2\n");
    }
    kiln_put_text(out, "end_header\n");
    return true;
}

static void put_vertex(ply_writer *ply, size_t v)
{
    const kiln_flattener *flat = &ply->flat;
    const kiln_mesh *mesh = flat->mesh;
    kiln_buffer *out = &ply->out;
    if (flat->is_far) {
        double position[3];
        kiln_vec3_store(
            kiln_add(kiln_vec3_of(flat->origin), kiln_vec3_of_floats(flat->positions + 3 * v)),
            position);
        kiln_put_bytes(out, position, sizeof position);
    } else {
        kiln_put_bytes(out, flat->positions + 3 * v, sizeof(float[3]));
    }
    if (ply->has_normals) {
        kiln_put_bytes(out, flat->normals + 3 * v, sizeof(float[3]));
    }
    if (ply->has_uvs) {
        float uv[2] = {0};
        if (mesh->uv_set_count) {
            uv[0] = mesh->uvs[0][2 * v];
            uv[1] = 1 - mesh->uvs[0][2 * v + 1];
        }
        kiln_put_bytes(out, uv, sizeof uv);
    }
    if (ply->has_colors) {
        uint8_t color[4] = {255, 255, 255, 255};
        for (size_t k = 0; mesh->colors && k < 4; k++) {
            double value = mesh->colors[4 * v + k];
            color[k] = (uint8_t)lround(255 * (k < 3 ? kiln_to_srgb(value) : value));
        }
        kiln_put_bytes(out, color, sizeof color);
    }
    for (uint32_t i = 0; i < ply->attribute_count; i++) {
        kiln_put_bytes(out, mesh->attributes[i].values + v, sizeof(float));
    }
}

static bool drain(ply_writer *ply)
{
    return kiln_output_drain(ply->flat.writer->out, &ply->out, false);
}

static bool put_vertices(ply_writer *ply)
{
    bool ok = true;
    for (size_t i = 0; ok && i < ply->flat.nodes.count; i++) {
        ok = kiln_place_instance(&ply->flat, i);
        for (size_t v = 0; ok && v < ply->flat.mesh->vertex_count; v++) {
            put_vertex(ply, v);
            ok = drain(ply);
        }
    }
    return ok;
}

static bool put_primitive(ply_writer *ply, const kiln_mesh *mesh, const kiln_primitive *primitive,
                          uint32_t first_vertex, bool is_mirrored)
{
    bool ok = true;
    for (size_t i = 0; ok && i < primitive->index_count;) {
        kiln_face face = kiln_face_at(mesh, primitive, i, MAX_FACE_SIZE);
        uint32_t corners[MAX_FACE_SIZE];
        for (uint32_t k = 0; k < face.size; k++) {
            corners[k] = first_vertex + kiln_face_corner(&face, k, is_mirrored);
        }
        if (primitive->topology == KILN_TRIANGLES) {
            kiln_put_char(&ply->out, (char)face.size);
        }
        kiln_put_bytes(&ply->out, corners, face.size * sizeof *corners);
        i += face.index_count;
        ok = drain(ply);
    }
    return ok;
}

static bool put_elements(ply_writer *ply, kiln_topology topology)
{
    const kiln_flattener *flat = &ply->flat;
    uint32_t first_vertex = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < flat->nodes.count; i++) {
        const kiln_mesh *mesh = kiln_instance_mesh(flat, i);
        bool is_mirrored = kiln_pose_is_mirrored(flat->pose, flat->nodes.items[i]);
        for (uint32_t p = 0; ok && p < mesh->primitive_count; p++) {
            ok = mesh->primitives[p].topology != topology ||
                 put_primitive(ply, mesh, &mesh->primitives[p], first_vertex, is_mirrored);
        }
        first_vertex += mesh->vertex_count;
    }
    return ok;
}

static bool write_file(ply_writer *ply)
{
    kiln_writer *writer = ply->flat.writer;
    if (ply->flat.vertex_count > INT32_MAX) {
        return kiln_fail(writer->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(writer->ctx->name),
                         "PLY's indices reach at most 2 billion vertices");
    }
    choose_properties(ply);
    warn_of_losses(ply);
    if (!write_image(ply) || !put_header(ply) || !kiln_output_begin(writer->out, NULL, 0)) {
        return false;
    }
    return put_vertices(ply) && put_elements(ply, KILN_TRIANGLES) &&
           put_elements(ply, KILN_LINES) && kiln_output_drain(writer->out, &ply->out, true) &&
           kiln_output_end(writer->out);
}

bool kiln_ply_write(kiln_writer *writer)
{
    ply_writer ply = {.out = {.arena = &writer->ctx->scratch}};
    bool ok = kiln_start_flattening(&ply.flat, writer, "PLY") && write_file(&ply);
    kiln_finish_flattening(&ply.flat);
    return ok;
}
