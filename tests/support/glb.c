#include "support/glb.h"

#include "support/scenes.h"

#include <stdlib.h>
#include <string.h>

enum { UNSIGNED_BYTE = 5121, UNSIGNED_SHORT = 5123, UNSIGNED_INT = 5125, FLOAT = 5126 };

static void release_json(void *json)
{
    json_decref(json);
}

json_t *parse_json(const char *text)
{
    json_error_t error;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!json) {
        fail_with("broken JSON, %s, in:\n%.800s", error.text, text);
    }
    return keep(json, release_json);
}

json_t *find_json(json_t *root, const char *path)
{
    while (root && *path) {
        size_t length = strcspn(path, "/");
        root = json_is_array(root) ? json_array_get(root, strtoul(path, NULL, 10))
                                   : json_object_getn(root, path, length);
        path += length + (path[length] == '/');
    }
    return root;
}

double number_at(json_t *root, const char *path)
{
    json_t *value = find_json(root, path);
    if (!json_is_number(value)) {
        fail_with("there is no number at %s", path);
    }
    return json_number_value(value);
}

size_t index_at(json_t *root, const char *path)
{
    json_t *value = find_json(root, path);
    if (!json_is_integer(value) || json_integer_value(value) < 0) {
        fail_with("there is no index at %s", path);
    }
    return (size_t)json_integer_value(value);
}

const char *string_at(json_t *root, const char *path)
{
    const char *value = json_string_value(find_json(root, path));
    if (!value) {
        fail_with("there is no string at %s", path);
    }
    return value;
}

size_t length_at(json_t *root, const char *path)
{
    return json_array_size(find_json(root, path));
}

void expect_json_at(source_line where, json_t *root, const char *path, const double *expected,
                    size_t count)
{
    bool is_array = json_is_array(find_json(root, path));
    if (count != (is_array ? length_at(root, path) : 1)) {
        fail_at(where, "%s should have %zu numbers", path, count);
    }
    for (size_t i = 0; i < count; i++) {
        const char *member = is_array ? text_of("%s/%zu", path, i) : path;
        expect_within_at(where, member, number_at(root, member), expected[i], USUAL_TOLERANCE);
    }
}

static size_t word_at(blob file, size_t offset)
{
    uint32_t word = 0;
    assert_true(offset + sizeof word <= file.size);
    memcpy(&word, file.data + offset, sizeof word);
    return word;
}

static blob chunk_at(blob file, size_t offset, const char type[4])
{
    size_t size = word_at(file, offset);
    assert_true(size % 4 == 0 && offset + 8 + size <= file.size);
    assert_memory_equal(file.data + offset + 4, type, 4);
    return (blob){file.data + offset + 8, size};
}

glb parse_glb(blob file)
{
    assert_int_equal(word_at(file, 8), file.size);
    assert_memory_equal(file.data, "glTF\2\0\0\0", 8);
    blob text = chunk_at(file, 12, "JSON");
    glb result = {parse_json(text_of("%.*s", (int)text.size, text.data)), {"", 0}};
    if (20 + text.size < file.size) {
        result.buffer = chunk_at(file, 20 + text.size, "BIN");
        assert_in_range(result.buffer.size - index_at(result.json, "buffers/0/byteLength"), 0, 3);
    }
    assert_string_equal(string_at(result.json, "asset/version"), "2.0");
    return result;
}

glb glb_of(const kiln_scene *scene)
{
    save_scene(scene, "saved.glb");
    return parse_glb(read_blob("saved.glb"));
}

static size_t optional_index(json_t *object, const char *key)
{
    return json_object_get(object, key) ? index_at(object, key) : 0;
}

/* `user` has a bufferView and perhaps a byteOffset. */
static blob bytes_of(glb file, json_t *user, size_t *stride)
{
    json_t *view = find_json(file.json, text_of("bufferViews/%zu", index_at(user, "bufferView")));
    size_t start = optional_index(view, "byteOffset");
    size_t size = index_at(view, "byteLength");
    size_t skipped = optional_index(user, "byteOffset");
    assert_true(start + size <= file.buffer.size && skipped <= size);
    *stride = optional_index(view, "byteStride");
    return (blob){file.buffer.data + start + skipped, size - skipped};
}

static double *read_values(glb file, json_t *user, json_t *kind, size_t count, size_t width)
{
    size_t type = index_at(kind, "componentType");
    assert_true(type == UNSIGNED_BYTE || type == UNSIGNED_SHORT || type == UNSIGNED_INT ||
                type == FLOAT);
    size_t size = type >= UNSIGNED_INT ? 4 : 1 + (type == UNSIGNED_SHORT);
    bool is_normalized = json_is_true(json_object_get(kind, "normalized"));
    size_t stride = 0;
    blob bytes = bytes_of(file, user, &stride);
    stride = stride ? stride : size * width;
    assert_true(count && (count - 1) * stride + size * width <= bytes.size);
    assert_int_equal((size_t)(bytes.data - file.buffer.data) % size, 0);
    double *values = allocate(count * width, sizeof *values);
    for (size_t i = 0; i < count * width; i++) {
        union {
            uint32_t whole;
            float real;
        } value = {0};
        memcpy(&value, bytes.data + i / width * stride + i % width * size, size);
        values[i] = type == FLOAT ? (double)value.real : (double)value.whole;
        values[i] /= is_normalized ? (double)((UINT64_C(1) << 8 * size) - 1) : 1;
    }
    return values;
}

accessor read_accessor(glb file, const char *path)
{
    json_t *json = find_json(file.json, text_of("accessors/%zu", index_at(file.json, path)));
    const char *type = string_at(json, "type");
    accessor result = {index_at(json, "count"), *type == 'S' ? 1 : (size_t)(type[3] - '0'), NULL};
    result.width *= *type == 'M' ? result.width : 1;
    result.values = json_object_get(json, "bufferView")
                        ? read_values(file, json, json, result.count, result.width)
                        : allocate(result.count * result.width, sizeof *result.values);
    if (json_object_get(json, "sparse")) {
        size_t count = index_at(json, "sparse/count");
        json_t *indices = find_json(json, "sparse/indices");
        const double *places = read_values(file, indices, indices, count, 1);
        const double *values =
            read_values(file, find_json(json, "sparse/values"), json, count, result.width);
        for (size_t i = 0; i < count; i++) {
            assert_true((size_t)places[i] < result.count && (!i || places[i] > places[i - 1]));
            memcpy(result.values + (size_t)places[i] * result.width, values + i * result.width,
                   result.width * sizeof *values);
        }
    }
    return result;
}

blob read_image(glb file, size_t index)
{
    return bytes_of(file, find_json(file.json, text_of("images/%zu", index)), &(size_t){0});
}

blob read_texture(glb file, const char *path)
{
    return read_image(
        file, index_at(file.json, text_of("textures/%zu/source", index_at(file.json, path))));
}
