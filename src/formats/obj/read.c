/* The second stage of reading OBJ: statements become nodes, meshes and materials. */
#include "base/encoding.h"
#include "formats/obj/materials.h"
#include "formats/obj/obj.h"
#include "formats/obj/syntax.h"
#include "io/authored.h"
#include "scene/store.h"

typedef struct obj_primitive {
    kiln_topology topology;
    uint32_t material;
    bool has[OBJ_ATTRIBUTE_COUNT];
    KILN_LIST(kiln_face_run) runs;
} obj_primitive;

/* A group becomes one mesh. */
typedef struct obj_group {
    const char *name;
    uint32_t object;
    KILN_LIST(obj_primitive) primitives;
} obj_group;

typedef struct obj_object {
    const char *name;
    size_t group_count;
    uint32_t node;
} obj_object;

typedef struct obj_reader {
    kiln_reader *reader;
    kiln_arena *scratch;
    obj_file file;
    obj_library library;
    kiln_georeference geo;

    KILN_LIST(obj_object) objects;
    KILN_LIST(obj_group) groups;
    kiln_table groups_by_name;    /* and by object */
    kiln_table primitives_by_key; /* group, material and topology */
    kiln_table smoothing_groups;
    size_t zbrush_color_count; /* positions that ZBrush's comments have coloured */

    /* The state that the statements so far have set. */
    kiln_span group_name;
    uint32_t group;
    kiln_span material_name; /* `data` is NULL once it has been resolved to `material` */
    uint32_t material;
    uint32_t shading;
} obj_reader;

bool kiln_obj_recognises(kiln_span start)
{
    while (start.size) {
        kiln_span line = kiln_take_line(&start);
        kiln_span keyword = kiln_take_word(&line);
        if (kiln_is_among(keyword, "v vt vn mtllib")) {
            return true;
        }
        if (keyword.size && keyword.data[0] != '#' && !kiln_is_among(keyword, "o g s usemtl")) {
            return false;
        }
    }
    return false;
}

static bool start_object(obj_reader *obj, kiln_span name)
{
    obj_object object = {kiln_span_copy(obj->scratch, name), 0, KILN_NONE};
    obj->group = KILN_NONE;

    /* Some exporters write "g" before "o", so the group name is reset only if it has been used. */
    if (obj->objects.count && obj->objects.items[obj->objects.count - 1].group_count) {
        obj->group_name = kiln_span_of("");
    }
    return object.name && KILN_APPEND(obj->scratch, &obj->objects, object);
}

static bool select_group(obj_reader *obj)
{
    uint32_t object = (uint32_t)obj->objects.count - 1;
    const char *key = kiln_format_text(obj->scratch, "%u %.*s", object, (int)obj->group_name.size,
                                       obj->group_name.data);
    uint32_t *index =
        key ? kiln_table_at(obj->scratch, &obj->groups_by_name, kiln_span_of(key)) : NULL;
    if (index && *index == KILN_NONE) {
        *index = (uint32_t)obj->groups.count;
        obj->objects.items[object].group_count++;
        if (!KILN_APPEND(obj->scratch, &obj->groups,
                         (obj_group){strchr(key, ' ') + 1, object, {0}})) {
            return false;
        }
    }
    obj->group = index ? *index : KILN_NONE;
    return index != NULL;
}

static obj_primitive *select_primitive(obj_reader *obj, kiln_topology topology)
{
    kiln_span name = obj->material_name;
    obj->material_name.data = NULL;
    if ((obj->group == KILN_NONE && !select_group(obj)) ||
        (name.data && !kiln_obj_use_material(&obj->library, kiln_obj_place(&obj->file, name.data),
                                             name, &obj->material))) {
        return NULL;
    }
    obj_group *group = &obj->groups.items[obj->group];
    uint32_t key[] = {obj->group, obj->material, topology};
    uint32_t *index = kiln_table_at_copy(obj->scratch, &obj->primitives_by_key, KILN_KEY_OF(key));
    if (index && *index == KILN_NONE) {
        *index = (uint32_t)group->primitives.count;
        obj_primitive primitive = {.topology = topology, .material = obj->material};
        if (!KILN_APPEND(obj->scratch, &group->primitives, primitive)) {
            return NULL;
        }
    }
    return index ? &group->primitives.items[*index] : NULL;
}

static bool add_elements(obj_reader *obj, const uint32_t *indices, const obj_item *item)
{
    obj_primitive *primitive = select_primitive(obj, item->topology);
    for (size_t a = 0; primitive && a < OBJ_ATTRIBUTE_COUNT; a++) {
        primitive->has[a] |= item->has[a];
    }
    kiln_face_run run = {indices + item->first_index, item->is_uniform ? NULL : item->sizes,
                         item->sizes[0], item->ring_count, obj->shading};
    return primitive && KILN_APPEND(obj->scratch, &primitive->runs, run);
}

static bool select_smoothing(obj_reader *obj, kiln_span rest)
{
    kiln_span word = kiln_take_word(&rest);
    if (!word.size || kiln_is_among(word, "off 0")) {
        obj->shading = KILN_SHADE_FLAT;
        return true;
    }
    uint32_t *group = kiln_table_at(obj->scratch, &obj->smoothing_groups, word);
    if (group) {
        obj->shading = *group =
            *group == KILN_NONE ? (uint32_t)obj->smoothing_groups.count : *group;
    }
    return group != NULL;
}

/* ZBrush lists each vertex's mask, red, green and blue as hexadecimal bytes. */
static bool read_zbrush_colors(obj_reader *obj, kiln_span digits)
{
    obj_file *file = &obj->file;
    if (!file->colors && !kiln_obj_add_colors(file)) {
        return false;
    }
    for (; digits.size >= 8 && obj->zbrush_color_count < file->counts[OBJ_POSITION];
         digits = kiln_span_from(digits, 8), obj->zbrush_color_count++) {
        for (size_t i = 0; i < 3; i++) {
            int value = 16 * kiln_hex_digit(digits.data[2 * i + 2]) +
                        kiln_hex_digit(digits.data[2 * i + 3]);
            file->colors[4 * obj->zbrush_color_count + i] = (float)value / 255;
        }
    }
    return true;
}

static bool apply_statement(obj_reader *obj, kiln_span rest)
{
    kiln_context *ctx = obj->reader->ctx;
    kiln_place place = kiln_obj_place(&obj->file, rest.data);
    kiln_span keyword = kiln_take_word(&rest);
    rest = kiln_span_trim(rest);
    kiln_check_name(ctx, place, rest);
    if (kiln_span_is_nocase(keyword, "g")) {
        obj->group_name = rest;
        obj->group = KILN_NONE;
    } else if (kiln_span_is_nocase(keyword, "usemtl")) {
        obj->material_name = rest;
    } else if (kiln_span_is_nocase(keyword, "s")) {
        return select_smoothing(obj, rest);
    } else if (kiln_span_is_nocase(keyword, "o")) {
        return start_object(obj, rest);
    } else if (kiln_span_is(keyword, "#MRGB")) {
        return read_zbrush_colors(obj, rest);
    } else if (kiln_is_among(keyword, "curv curv2 surf")) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, place,
                  "a free-form curve or surface is left out; export it as polygons");
    } else if (!kiln_is_among(keyword, "mtllib vp cstype deg bmat step parm trim hole scrv sp end "
                                       "con mg bevel c_interp d_interp lod ctech stech")) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, place,
                  "the statement \"%.*s\" is unknown, and is left out", KILN_SHOW(keyword));
    }
    return true;
}

/* An mtllib statement applies to the whole file, wherever it appears. */
static bool open_libraries(obj_reader *obj)
{
    for (size_t c = 0; c < obj->file.chunks.count; c++) {
        const obj_chunk *chunk = &obj->file.chunks.items[c];
        for (size_t i = 0; i < chunk->items.count; i++) {
            kiln_span rest = chunk->items.items[i].text;
            if (!chunk->items.items[i].is_elements &&
                kiln_span_is_nocase(kiln_take_word(&rest), "mtllib") &&
                !kiln_obj_open_libraries(&obj->library, kiln_obj_place(&obj->file, rest.data),
                                         kiln_span_trim(rest))) {
                return false;
            }
        }
    }
    return true;
}

static bool apply_items(obj_reader *obj)
{
    for (size_t c = 0; c < obj->file.chunks.count; c++) {
        const obj_chunk *chunk = &obj->file.chunks.items[c];
        for (size_t i = 0; i < chunk->items.count; i++) {
            const obj_item *item = &chunk->items.items[i];
            bool ok = item->is_elements ? add_elements(obj, chunk->indices.items, item)
                                        : apply_statement(obj, item->text);
            if (!ok) {
                return false;
            }
        }
    }
    return true;
}

/* Scanners write point clouds as bare vertices, but a truncated mesh looks the same. */
static bool add_point_cloud(obj_reader *obj)
{
    kiln_context *ctx = obj->reader->ctx;
    const obj_file *file = &obj->file;
    size_t count = file->counts[OBJ_POSITION];
    kiln_place end = kiln_obj_place(file, kiln_span_end(kiln_span_trim(file->text)));
    if (!kiln_is_space(kiln_span_end(file->text)[-1]) || file->counts[OBJ_UV]) {
        return kiln_fail(ctx, KILN_ERROR_TRUNCATED, end,
                         "the file ends after %zu vertices and before any face, so it seems to be "
                         "cut short",
                         count);
    }
    kiln_warn(ctx, KILN_WARNING_REPAIRED, end,
              "the file ends without any face, so its %zu vertices become points", count);
    uint32_t *indices = kiln_alloc(obj->scratch, count, file->slot_count * sizeof *indices);
    uint32_t *size = kiln_duplicate(obj->scratch, &(uint32_t){(uint32_t)count}, 1, sizeof *size);
    bool has_normals = file->counts[OBJ_NORMAL] == count;
    for (size_t i = 0; indices && i < count * file->slot_count; i++) {
        indices[i] = (uint32_t)(i / file->slot_count);
    }
    obj_item points = {.topology = KILN_POINTS,
                       .has = {true, false, has_normals},
                       .sizes = size,
                       .ring_count = 1,
                       .is_uniform = true};
    return indices && size && add_elements(obj, indices, &points);
}

/* Adds the group's positions to `sums`, or else rewrites their floats relative to `origin`. Groups
 * may share positions, but each is built before the next rewrites them. */
static void visit_positions(const obj_file *file, const obj_group *group, kiln_position_sums *sums,
                            const kiln_vec3 *origin)
{
    for (size_t p = 0; p < group->primitives.count; p++) {
        const obj_primitive *primitive = &group->primitives.items[p];
        for (size_t r = 0; r < primitive->runs.count; r++) {
            const kiln_face_run *run = &primitive->runs.items[r];
            size_t corner_count = 0;
            for (size_t ring = 0; ring < run->ring_count; ring++) {
                corner_count += kiln_ring_size(run, ring);
            }
            for (size_t i = 0; i < corner_count; i++) {
                size_t at = 3 * (size_t)run->corners[i * file->slot_count];
                if (origin) {
                    kiln_vec3_store_floats(
                        kiln_subtract(kiln_vec3_of(file->precise_positions + at), *origin),
                        file->values[OBJ_POSITION] + at);
                } else {
                    kiln_include_position(sums, file->precise_positions + at);
                }
            }
        }
    }
}

static kiln_vec3 recentre_if_far(obj_reader *obj, const obj_group *group)
{
    if (!obj->file.precise_positions) {
        return (kiln_vec3){0};
    }
    kiln_position_sums sums = {0};
    visit_positions(&obj->file, group, &sums, NULL);
    kiln_vec3 origin = kiln_choose_origin(&obj->geo, kiln_in_file(obj->reader->ctx->name), sums);
    visit_positions(&obj->file, group, NULL, &origin);
    return origin;
}

static kiln_primitive_desc describe_primitive(const obj_file *file, const obj_primitive *primitive)
{
    return (kiln_primitive_desc){
        .topology = primitive->topology,
        .material = primitive->material,
        .slot_count = file->slot_count,
        .normals = {primitive->has[OBJ_NORMAL] ? file->values[OBJ_NORMAL] : NULL, 3,
                    file->slots[OBJ_NORMAL]},
        .colors = {file->colors, 4, 0},
        .colors_have_alpha = true,
        .uvs = {{primitive->has[OBJ_UV] ? file->values[OBJ_UV] : NULL, 2, file->slots[OBJ_UV]}},
        .runs = primitive->runs.items,
        .run_count = primitive->runs.count,
    };
}

/* An object with one group is one node; with more, they are its children. */
static bool build_group(obj_reader *obj, const obj_group *group)
{
    kiln_context *ctx = obj->reader->ctx;
    kiln_scene *scene = obj->reader->scene;
    obj_object *object = &obj->objects.items[group->object];
    bool is_child = *object->name && object->group_count > 1;
    const char *name = *object->name && !(is_child && *group->name) ? object->name : group->name;
    name = *name ? name : "default";

    kiln_primitive_desc *descs = kiln_alloc(obj->scratch, group->primitives.count, sizeof *descs);
    for (size_t i = 0; descs && i < group->primitives.count; i++) {
        descs[i] = describe_primitive(&obj->file, &group->primitives.items[i]);
    }
    kiln_mesh_desc desc = {
        .name = kiln_span_of(name),
        .place = kiln_in_file(ctx->name),
        .positions = obj->file.values[OBJ_POSITION],
        .position_stride = 3,
        .position_count = (uint32_t)obj->file.counts[OBJ_POSITION],
        .parts = descs,
        .part_count = group->primitives.count,
        .uvs_point_up = true,
    };
    kiln_vec3 origin = recentre_if_far(obj, group);
    uint32_t mesh = KILN_NONE;
    uint32_t node = KILN_NONE;
    if (!descs || !kiln_build_mesh(&obj->reader->builder, &desc, &mesh) ||
        (is_child && object->node == KILN_NONE &&
         !kiln_append_node(ctx, scene, object->name, KILN_NONE, &object->node)) ||
        !kiln_append_node(ctx, scene, name, object->node, &node)) {
        return false;
    }
    scene->nodes[node].mesh = mesh;
    kiln_vec3_store(origin, scene->nodes[node].transform.translation);
    return true;
}

static bool interpret(obj_reader *obj)
{
    kiln_context *ctx = obj->reader->ctx;
    if (!open_libraries(obj) || !start_object(obj, kiln_span_of("")) || !apply_items(obj) ||
        (!obj->groups.count && !add_point_cloud(obj))) {
        return false;
    }
    kiln_reader_drop_input(obj->reader);
    kiln_warn_if_invisible(ctx, obj->reader->scene);
    if (obj->file.colors) {
        kiln_linearise_vertex_colors(obj->file.colors, obj->file.counts[OBJ_POSITION], 4, 4,
                                     obj->file.colors);
    }
    for (size_t i = 0; i < obj->groups.count; i++) {
        if (!build_group(obj, &obj->groups.items[i])) {
            return false;
        }
    }
    return obj->reader->scene->mesh_count ||
           kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name),
                     "no face has the three corners that it needs");
}

bool kiln_obj_read(kiln_reader *reader)
{
    obj_reader obj = {
        .reader = reader,
        .scratch = &reader->ctx->scratch,
        .file = {.ctx = reader->ctx,
                 .source = reader->bytes,
                 .far_distance = kiln_far_distance(reader->scene->source_space)},
        .geo = {.ctx = reader->ctx, .scene = reader->scene},
        .library = {.reader = reader},
        .group_name = kiln_span_of(""),
        .material = KILN_NONE,
        .shading = KILN_SHADE_BY_ANGLE,
    };
    bool ok = kiln_decode_text(reader->ctx, reader->ctx->name, &obj.file.source) &&
              kiln_obj_parse(&obj.file) && interpret(&obj);
    kiln_obj_free(&obj.file);
    return ok;
}
