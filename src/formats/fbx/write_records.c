/* The binary encoding of records, with 32-bit offsets. */
#include "formats/fbx/writer.h"

#include <libdeflate.h>

enum { HEADER_SIZE = 13, MIN_DEFLATED_SIZE = 256 };

const char *const kiln_fbx_class_names[FBX_CLASS_COUNT] = {
    "Model",          "NodeAttribute",  "Geometry",           "Material",
    "Texture",        "Video",          "Deformer",           "Pose",
    "AnimationStack", "AnimationLayer", "AnimationCurveNode", "AnimationCurve",
};

static void put_word(fbx_writer *w, size_t value)
{
    kiln_put_bytes(&w->out, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void set_word(fbx_writer *w, size_t offset, size_t value)
{
    if (!w->out.failed) {
        memcpy(w->out.bytes.items + offset, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
    }
}

/* Returns where the record starts. */
static size_t put_header(fbx_writer *w, const char *name, size_t value_count)
{
    size_t start = w->out.bytes.count;
    put_word(w, 0);
    put_word(w, value_count);
    put_word(w, 0);
    kiln_put_char(&w->out, (char)strlen(name));
    kiln_put_text(&w->out, name);
    return start;
}

/* Sets the size of the values, and ends the record after them. */
static void finish_values(fbx_writer *w, size_t start, const char *name)
{
    set_word(w, start, w->out.bytes.count);
    set_word(w, start + 2 * sizeof(uint32_t),
             w->out.bytes.count - start - HEADER_SIZE - strlen(name));
}

static void put_text(fbx_writer *w, char code, kiln_span text, const char *label)
{
    kiln_put_char(&w->out, code);
    put_word(w, text.size + (label ? 2 + strlen(label) : 0));
    kiln_put_bytes(&w->out, text.data, text.size);
    if (label) {
        kiln_put_bytes(&w->out, "\0\1", 2);
        kiln_put_text(&w->out, label);
    }
}

static size_t put_record(fbx_writer *w, const char *name, const char *types, va_list values)
{
    size_t start = put_header(w, name, strlen(types));
    for (; *types; types++) {
        if (*types == 'i') {
            kiln_put_char(&w->out, 'I');
            kiln_put_bytes(&w->out, &(int32_t){va_arg(values, int)}, sizeof(int32_t));
        } else if (*types == 'l') {
            kiln_put_char(&w->out, 'L');
            kiln_put_bytes(&w->out, &(int64_t){va_arg(values, int64_t)}, sizeof(int64_t));
        } else if (*types == 'd') {
            kiln_put_char(&w->out, 'D');
            kiln_put_bytes(&w->out, &(double){va_arg(values, double)}, sizeof(double));
        } else if (*types == 'r') {
            put_text(w, 'R', va_arg(values, kiln_span), NULL);
        } else {
            kiln_span text = kiln_span_of(va_arg(values, const char *));
            put_text(w, 'S', text, *types == 'n' ? va_arg(values, const char *) : NULL);
        }
    }
    finish_values(w, start, name);
    return start;
}

void kiln_fbx_put(fbx_writer *w, const char *name, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    put_record(w, name, types, values);
    va_end(values);
}

void kiln_fbx_begin(fbx_writer *w, const char *name, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    w->open_records[w->depth++] = put_record(w, name, types, values);
    va_end(values);
}

void kiln_fbx_end(fbx_writer *w)
{
    static const char null_record[HEADER_SIZE] = {0};
    kiln_put_bytes(&w->out, null_record, sizeof null_record);
    set_word(w, w->open_records[--w->depth], w->out.bytes.count);
}

/* Returns how many bytes it has added, which is 0 if deflating gains nothing. */
static size_t put_deflated(fbx_writer *w, const void *values, size_t size)
{
    if (size < MIN_DEFLATED_SIZE || w->out.failed) {
        return 0;
    }
    w->compressor = w->compressor ? w->compressor : libdeflate_alloc_compressor(1);
    if (!w->compressor || !KILN_RESERVE(w->out.arena, &w->out.bytes, size)) {
        w->out.failed = true;
        return 0;
    }
    size_t deflated = libdeflate_zlib_compress(w->compressor, values, size,
                                               w->out.bytes.items + w->out.bytes.count, size);
    w->out.bytes.count += deflated;
    return deflated;
}

void kiln_fbx_put_array(fbx_writer *w, const char *name, char type, const void *values,
                        size_t count)
{
    if (!values) {
        w->out.failed = true;
        return;
    }
    size_t size = count * (type == 'd' || type == 'l' ? 8 : 4);
    size_t start = put_header(w, name, 1);
    kiln_put_char(&w->out, type);
    put_word(w, count);
    size_t encoding = w->out.bytes.count;
    put_word(w, 0);
    put_word(w, size);
    size_t deflated = put_deflated(w, values, size);
    if (deflated) {
        set_word(w, encoding, 1);
        set_word(w, encoding + sizeof(uint32_t), deflated);
    } else {
        kiln_put_bytes(&w->out, values, size);
    }
    finish_values(w, start, name);
}

double *kiln_fbx_doubles(fbx_writer *w, size_t count)
{
    return KILN_RESERVE(w->scratch, &w->doubles, count + 1) ? w->doubles.items : NULL;
}

void kiln_fbx_put_int(fbx_writer *w, const char *name, const char *type, int value)
{
    kiln_fbx_put(w, "P", "ssssi", name, type, strcmp(type, "int") == 0 ? "Integer" : "", "", value);
}

/* "double" and "Vector3D" cannot be animated, and have a second type name. */
void kiln_fbx_put_number(fbx_writer *w, const char *name, const char *type, double value)
{
    bool is_static = strcmp(type, "double") == 0;
    kiln_fbx_put(w, "P", "ssssd", name, type, is_static ? "Number" : "", is_static ? "" : "A",
                 value);
}

void kiln_fbx_put_vector(fbx_writer *w, const char *name, const char *type, kiln_vec3 value)
{
    bool is_static = strcmp(type, "Vector3D") == 0;
    kiln_fbx_put(w, "P", "ssssddd", name, type, is_static ? "Vector" : "", is_static ? "" : "A",
                 value.x, value.y, value.z);
}

fbx_id kiln_fbx_begin_object(fbx_writer *w, fbx_class kind, const char *name, const char *label,
                             const char *type)
{
    w->counts[kind]++;
    w->repeated += strlen(name);
    kiln_fbx_begin(w, kiln_fbx_class_names[kind], "lns", ++w->last_id, name, label, type);
    return w->last_id;
}

void kiln_fbx_link(fbx_writer *w, fbx_id source, fbx_id destination, const char *property)
{
    if (!KILN_APPEND(w->scratch, &w->connections,
                     (fbx_written_connection){source, destination, property})) {
        w->out.failed = true;
    }
}

bool kiln_fbx_charge_output(fbx_writer *w, uint64_t bytes)
{
    w->repeated += bytes;
    return !w->out.failed && kiln_check_cancel(w->ctx) &&
           kiln_check_expansion(w->ctx, kiln_in_file(w->ctx->name),
                                "what FBX must repeat or resample", w->repeated, 0);
}

void kiln_fbx_warn_of_loss(fbx_writer *w, const char *what, size_t count)
{
    kiln_warn_about(w->ctx, KILN_WARNING_DROPPED, kiln_in_file(w->ctx->name), what,
                    w->is_clip_file ? 0 : count, "FBX has no place for %s, which is left out",
                    what);
}

char *kiln_fbx_safe_file_name(kiln_arena *arena, kiln_span name)
{
    char *safe = kiln_span_copy(arena, name);
    for (char *at = safe; at && *at; at++) {
        *at = (char)((unsigned char)*at < ' ' || strchr("/\\:*?\"<>|", *at) ? '_' : *at);
    }
    return safe;
}
