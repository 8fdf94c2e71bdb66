#include "support/gltf.h"

#include <string.h>

struct gltf_draft {
    const char *views; /* each after a comma, as are the accessors */
    const char *accessors;
    size_t view_count;
    size_t size;
    char bytes[4096];
};

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

gltf_draft *gltf_start(void)
{
    gltf_draft *draft = allocate(1, sizeof *draft);
    draft->views = draft->accessors = "";
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0);
    return draft;
}

void gltf_add_view(gltf_draft *draft, blob bytes, const char *more)
{
    assert_true(draft->size + bytes.size < sizeof draft->bytes);
    memcpy(draft->bytes + draft->size, bytes.data, bytes.size);
    draft->views = text_of("%s,{'buffer':0,'byteOffset':%zu,'byteLength':%zu%s}", draft->views,
                           draft->size, bytes.size, more);
    draft->size += padded(bytes.size);
    draft->view_count++;
}

void gltf_add_accessor(gltf_draft *draft, const char *members)
{
    draft->accessors = text_of("%s,{%s}", draft->accessors, members);
}

void gltf_add_numbers(gltf_draft *draft, int component, const char *type, const char *more,
                      const double *numbers, size_t count)
{
    static const size_t sizes[] = {1, 1, 2, 2, 0, 4, 4};
    size_t size = sizes[component - AS_BYTE];
    size_t side = strcmp(type, "SCALAR") == 0 ? 1 : (size_t)(type[3] - '0');
    char *bytes = allocate(count, size);
    for (size_t i = 0; i < count; i++) {
        if (component == AS_FLOAT) {
            memcpy(bytes + i * size, &(float){(float)numbers[i]}, size);
        } else {
            memcpy(bytes + i * size, &(int64_t){(int64_t)numbers[i]}, size);
        }
    }
    gltf_add_accessor(draft,
                      text_of("'bufferView':%zu,'componentType':%d,'type':'%s','count':%zu%s",
                              draft->view_count, component, type,
                              count / (type[0] == 'M' ? side * side : side), more));
    gltf_add_view(draft, (blob){bytes, count * size}, "");
}

blob gltf_buffer(const gltf_draft *draft)
{
    return (blob){draft->bytes, draft->size};
}

const char *data_uri_of(blob bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = (bytes.size + 2) / 3 * 4;
    char *text = memset(allocate(length + 1, 1), '=', length);
    for (size_t bit = 0; bit < 8 * bytes.size; bit += 6) {
        unsigned next = bit / 8 + 1 < bytes.size ? (uint8_t)bytes.data[bit / 8 + 1] : 0;
        unsigned pair = (unsigned)(uint8_t)bytes.data[bit / 8] << 8 | next;
        text[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
    }
    return text_of("data:application/octet-stream;base64,%s", text);
}

const char *gltf_text_with_uri(const gltf_draft *draft, const char *uri, const char *members)
{
    return replaced(text_of("{'asset':{'version':'2.0'},'buffers':[{%s'byteLength':%zu}],\n"
                            "'bufferViews':[%s],\n'accessors':[%s],\n%s}",
                            uri ? text_of("'uri':'%s',", uri) : "", draft->size, draft->views + 1,
                            draft->accessors + 1, members),
                    "'", "\"");
}

const char *gltf_text(const gltf_draft *draft, const char *members)
{
    return gltf_text_with_uri(draft, data_uri_of(gltf_buffer(draft)), members);
}

static char *put_chunk(char *out, const char type[4], blob content, char padding)
{
    size_t size = padded(content.size);
    memcpy(out, &(uint32_t){(uint32_t)size}, 4);
    memcpy(out + 4, type, 4);
    memcpy(memset(out + 8, padding, size), content.data, content.size);
    return out + 8 + size;
}

blob gltf_binary(const gltf_draft *draft, const char *members)
{
    blob json = blob_of(gltf_text_with_uri(draft, NULL, members));
    const uint32_t header[] = {0x46546C67, 2, (uint32_t)(28 + padded(json.size) + draft->size)};
    char *file = memcpy(allocate(header[2] + 1U, 1), header, sizeof header);
    put_chunk(put_chunk(file + sizeof header, "JSON", json, ' '), "BIN", gltf_buffer(draft), 0);
    return (blob){file, header[2]};
}
