/* A model: one list of vertices, and meshes that index it, which become primitives. */
#include "base/numbers.h"
#include "formats/overkill/reader.h"
#include "scene/store.h"

/* Most models have no colours, and that is a third of their numbers. */
static const char WHITE[] = "255 255 255 255";

enum {
    FIRST_COLOR = 8,
    VERTEX_WIDTH = 12,
    WHITE_SIZE = sizeof WHITE - 1,
    SHORTEST_VERTEX = 2 * VERTEX_WIDTH,
    SHORTEST_TRIANGLE = sizeof "t:0 0 0" - 1,
    SLICE_SIZE = 256 << 10
};

typedef struct vertex_stats {
    size_t bad_normal_count;
    bool has_colors;
} vertex_stats;

typedef struct model_reader {
    overkill_text *text;
    kiln_scene *scene;
    kiln_mesh mesh;
    KILN_LIST(uint32_t) indices;
    KILN_LIST(kiln_primitive) primitives;
    vertex_stats stats;
} model_reader;

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t')) {
        at++;
    }
    return at;
}

/* The fast paths read a line that is a key and plain numbers. They leave other lines, and all
 * errors, to the general path. This returns where the numbers start, or NULL. */
static inline const char *start_quickly(const overkill_text *text, char key)
{
    const char *at = text->rest.data;
    const char *end = kiln_span_end(text->rest);
    while (at < end && kiln_is_space(*at)) {
        at++;
    }
    return end - at > 2 && at[0] == key && at[1] == ':' ? at + 2 : NULL;
}

static inline bool finish_quickly(overkill_text *text, const char *at)
{
    const char *end = kiln_span_end(text->rest);
    at = at ? skip_blanks(at, end) : end;
    bool is_whole = at < end && (*at == '\n' || *at == '\r');
    text->rest = is_whole ? kiln_span_between(at, end) : text->rest;
    return is_whole;
}

static bool read_vertex_quickly(overkill_text *text, float values[VERTEX_WIDTH])
{
    const char *at = start_quickly(text, 'v');
    const char *end = kiln_span_end(text->rest);
    bool is_odd = false;
    for (size_t i = 0; at && i < VERTEX_WIDTH; i++) {
        const char *start = skip_blanks(at, end);
        if (i == FIRST_COLOR && start > at && end - start >= WHITE_SIZE &&
            memcmp(start, WHITE, WHITE_SIZE) == 0) {
            values[i] = values[i + 1] = values[i + 2] = values[i + 3] = UINT8_MAX;
            at = start + WHITE_SIZE;
            break;
        }
        at = start > at ? kiln_parse_float(start, end, &values[i], &is_odd) : NULL;
        is_odd |= at && !isfinite(values[i]);
    }
    return !is_odd && finish_quickly(text, at);
}

static void store_vertex(const kiln_mesh *mesh, size_t v, const float values[VERTEX_WIDTH],
                         vertex_stats *stats)
{
    kiln_vec3 normal = kiln_vec3_of_floats(values + 3);
    stats->bad_normal_count += kiln_dot(normal, normal) == 0;
    memcpy(mesh->positions + 3 * v, values, 3 * sizeof *values);
    kiln_vec3_store_floats(kiln_normalized(normal, (kiln_vec3){0, 1, 0}), mesh->normals + 3 * v);
    memcpy(mesh->uvs[0] + 2 * v, values + 6, 2 * sizeof *values);
    for (size_t i = 0; i < 4; i++) {
        bool is_full = values[FIRST_COLOR + i] >= UINT8_MAX;
        stats->has_colors |= !is_full;
        mesh->colors[4 * v + i] =
            is_full ? 1 : kiln_unit_clamp(values[FIRST_COLOR + i] / UINT8_MAX);
    }
}

/* Whole lines of a long list, for one thread. */
typedef struct slice {
    kiln_span text;
    size_t first, count; /* by its colons */
    size_t read_count;   /* of the lines before any that is not plain */
    vertex_stats stats;
} slice;

typedef struct slicing {
    const kiln_mesh *mesh;
    KILN_LIST(slice) slices;
} slicing;

static void count_slice(void *shared, size_t index)
{
    slice *own = &((slicing *)shared)->slices.items[index];
    const char *end = kiln_span_end(own->text);
    for (const char *at = own->text.data; (at = memchr(at, ':', (size_t)(end - at))); at++) {
        own->count++;
    }
}

static void read_slice(void *shared, size_t index)
{
    const slicing *job = shared;
    slice own = job->slices.items[index];
    overkill_text text = {.rest = own.text};
    float values[VERTEX_WIDTH];
    while (own.first + own.read_count < job->mesh->vertex_count &&
           read_vertex_quickly(&text, values)) {
        store_vertex(job->mesh, own.first + own.read_count++, values, &own.stats);
    }
    own.text = text.rest;
    job->slices.items[index] = own;
}

/* Reads in parallel as far as every line is a plain vertex, and gives how many those are. */
static bool read_plain_vertices(model_reader *m, uint32_t *count)
{
    kiln_context *ctx = m->text->ctx;
    slicing job = {.mesh = &m->mesh};
    for (kiln_span rest = m->text->rest; rest.size > SLICE_SIZE;) {
        const char *start = rest.data;
        rest = kiln_span_from(rest, SLICE_SIZE);
        kiln_take_line(&rest);
        if (!KILN_APPEND(&ctx->scratch, &job.slices,
                         (slice){.text = kiln_span_between(start, rest.data)})) {
            return false;
        }
    }
    if (!kiln_run_tasks(ctx, "reading", job.slices.count, count_slice, &job)) {
        return false;
    }
    for (size_t i = 1; i < job.slices.count; i++) {
        job.slices.items[i].first = job.slices.items[i - 1].first + job.slices.items[i - 1].count;
    }
    if (!kiln_run_tasks(ctx, "reading", job.slices.count, read_slice, &job)) {
        return false;
    }
    for (size_t i = 0; i < job.slices.count; i++) {
        const slice *each = &job.slices.items[i];
        *count += (uint32_t)each->read_count;
        m->stats.bad_normal_count += each->stats.bad_normal_count;
        m->stats.has_colors |= each->stats.has_colors;
        m->text->rest = kiln_span_between(each->text.data, kiln_span_end(m->text->rest));
        if (kiln_span_trim(each->text).size) {
            break;
        }
    }
    return true;
}

static bool read_vertices(model_reader *m)
{
    overkill_text *text = m->text;
    kiln_arena *arena = kiln_scene_arena(m->scene);
    overkill_count list;
    if (!kiln_overkill_count(text, "vertices", "v", &list)) {
        return false;
    }
    /* A count that the file has no room for fails below, where the list ends. */
    size_t room = text->rest.size / SHORTEST_VERTEX + 1;
    room = room < list.value ? room : list.value;
    m->mesh = (kiln_mesh){.vertex_count = list.value,
                          .positions = kiln_alloc(arena, room, 3 * sizeof(float)),
                          .normals = kiln_alloc(arena, room, 3 * sizeof(float)),
                          .colors = kiln_alloc(arena, room, 4 * sizeof(float)),
                          .uv_set_count = 1,
                          .uvs = {kiln_alloc(arena, room, 2 * sizeof(float))}};
    if (!m->mesh.positions || !m->mesh.normals || !m->mesh.colors || !m->mesh.uvs[0]) {
        return false;
    }
    uint32_t v = 0;
    if (room == list.value && !read_plain_vertices(m, &v)) {
        return false;
    }
    for (; v < list.value; v++) {
        float values[VERTEX_WIDTH];
        if (!read_vertex_quickly(text, values) &&
            !(kiln_overkill_record(text, &list, v, "meshes") &&
              kiln_overkill_value_as_numbers(text, values, VERTEX_WIDTH))) {
            return false;
        }
        store_vertex(&m->mesh, v, values, &m->stats);
    }
    text->finished = list;
    return true;
}

static bool read_triangle_quickly(overkill_text *text, uint32_t limit, uint32_t out[3])
{
    const char *at = start_quickly(text, 't');
    const char *end = kiln_span_end(text->rest);
    for (size_t i = 0; at && i < 3; i++) {
        int64_t index = -1;
        at = kiln_parse_integer(skip_blanks(at, end), end, &index);
        at = index >= 0 && index < limit ? at : NULL;
        out[i] = (uint32_t)index;
    }
    return finish_quickly(text, at);
}

static bool read_triangle(overkill_text *text, uint32_t limit, uint32_t out[3])
{
    kiln_span rest = kiln_take_until(&text->value, '#');
    for (size_t i = 0; i < 3; i++) {
        int64_t index = 0;
        if (!kiln_word_to_integer(kiln_take_word(&rest), &index)) {
            return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                             "a triangle needs three whole numbers");
        }
        if (index < 0 || index >= limit) {
            return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                             "a triangle uses vertex %lld, but there are %u, counted from 0",
                             (long long)index, limit);
        }
        out[i] = (uint32_t)index;
    }
    return true;
}

static bool read_material(model_reader *m, uint32_t *out)
{
    overkill_text *text = m->text;
    kiln_span tags[2];
    for (size_t i = 0; i < 2; i++) {
        if (!kiln_overkill_expect(text, i ? "shader" : "material")) {
            return false;
        }
        tags[i] = kiln_take_until(&text->value, '.');
    }
    const char *name =
        kiln_format_text(&text->ctx->scratch, "%.*s.%.*s", KILN_SHOW(tags[0]), KILN_SHOW(tags[1]));
    *out = name ? kiln_add_material(m->scene, name) : KILN_NONE;
    return *out != KILN_NONE;
}

static bool read_mesh(model_reader *m)
{
    overkill_text *text = m->text;
    kiln_arena *arena = kiln_scene_arena(m->scene);
    kiln_primitive primitive = {.first_index = (uint32_t)m->indices.count};
    overkill_count list;
    if (!read_material(m, &primitive.material) ||
        !kiln_overkill_count(text, "triangles", "t", &list)) {
        return false;
    }
    size_t room = text->rest.size / SHORTEST_TRIANGLE + 1;
    if (!KILN_RESERVE(arena, &m->indices, 3 * (room < list.value ? room : list.value))) {
        return false;
    }
    for (uint32_t i = 0; i < list.value; i++, m->indices.count += 3) {
        uint32_t *corners = m->indices.items + m->indices.count;
        if (!read_triangle_quickly(text, m->mesh.vertex_count, corners) &&
            !(kiln_overkill_record(text, &list, i, "mesh") &&
              read_triangle(text, m->mesh.vertex_count, corners))) {
            return false;
        }
    }
    text->finished = list;
    primitive.index_count = 3 * list.value;
    return !list.value || KILN_APPEND(arena, &m->primitives, primitive);
}

bool kiln_overkill_read_model(overkill_text *text, kiln_scene *scene)
{
    model_reader m = {.text = text, .scene = scene};
    overkill_count list;
    bool ok = read_vertices(&m) && kiln_overkill_count(text, "meshes", "mesh", &list);
    for (uint32_t i = 0; ok && i < list.value; i++) {
        ok = kiln_overkill_record(text, &list, i, NULL) && read_mesh(&m);
    }
    uint32_t node = 0;
    m.mesh.name = kiln_scene_text(scene, kiln_path_stem(kiln_span_of(text->file)));
    if (!ok || !m.mesh.name || !kiln_append_node(text->ctx, scene, m.mesh.name, KILN_NONE, &node)) {
        return false;
    }
    if (!m.primitives.count) {
        return kiln_fail(text->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                         "the model has no triangle");
    }
    kiln_overkill_end(text);
    kiln_warn_about(text->ctx, KILN_WARNING_REPAIRED, kiln_in_file(text->file), NULL,
                    m.stats.bad_normal_count, "a normal has no length, and is made to point up");
    m.mesh.colors = m.stats.has_colors ? m.mesh.colors : NULL;
    m.mesh.indices = m.indices.items;
    m.mesh.index_count = (uint32_t)m.indices.count;
    m.mesh.primitives = m.primitives.items;
    m.mesh.primitive_count = (uint32_t)m.primitives.count;
    scene->nodes[node].mesh = kiln_adopt_mesh(scene, &m.mesh);
    return scene->nodes[node].mesh != KILN_NONE;
}
