#include "base/json.h"

#include "base/encoding.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static char last_char(const kiln_buffer *json)
{
    return (char)(json->bytes.count ? json->bytes.items[json->bytes.count - 1] : '\0');
}

static bool needs_no_escape(char c)
{
    return c >= ' ' && c < 0x7F && c != '"' && c != '\\';
}

static void put_string(kiln_buffer *json, const char *text)
{
    kiln_put_char(json, '"');
    size_t length = 0;
    for (kiln_span rest = kiln_span_of(text); rest.size; rest = kiln_span_from(rest, length)) {
        for (length = 0; needs_no_escape(rest.data[length]);) {
            length++;
        }
        if (length) {
            kiln_put_bytes(json, rest.data, length);
            continue;
        }
        unsigned char lead = (unsigned char)rest.data[0];
        length = kiln_utf8_length(rest);
        bool is_plain = !length || (lead >= ' ' && lead < 0x7F);
        int control = is_plain ? -1 : kiln_control_code((kiln_span){rest.data, length});
        if (!length) {
            kiln_put_text(json, "\\ufffd");
            length = 1;
        } else if (control >= 0) {
            char escape[sizeof "\\u0000"];
            snprintf(escape, sizeof escape, "\\u%04x", (uint16_t)control);
            kiln_put_text(json, escape);
        } else {
            if (lead == '"' || lead == '\\') {
                kiln_put_char(json, '\\');
            }
            kiln_put_bytes(json, rest.data, length);
        }
    }
    kiln_put_char(json, '"');
}

void kiln_json_key(kiln_buffer *json, const char *key)
{
    char last = last_char(json);
    if (last && last != '{' && last != '[') {
        kiln_put_char(json, ',');
    }
    if (key) {
        put_string(json, key);
        kiln_put_char(json, ':');
    }
}

void kiln_json_object(kiln_buffer *json, const char *key)
{
    kiln_json_key(json, key);
    kiln_put_char(json, '{');
}

void kiln_json_array(kiln_buffer *json, const char *key)
{
    kiln_json_key(json, key);
    kiln_put_char(json, '[');
}

void kiln_json_end_object(kiln_buffer *json)
{
    kiln_put_char(json, '}');
}

void kiln_json_end_array(kiln_buffer *json)
{
    kiln_put_char(json, ']');
}

void kiln_json_end_optional(kiln_buffer *json, char bracket)
{
    if (json->failed || last_char(json) != (bracket == '}' ? '{' : '[')) {
        kiln_put_char(json, bracket);
        return;
    }
    json->bytes.count -= sizeof "\":{" - 1;
    while (last_char(json) != '"') {
        json->bytes.count--;
    }
    json->bytes.count--;
    json->bytes.count -= last_char(json) == ',';
}

void kiln_json_string(kiln_buffer *json, const char *key, const char *text)
{
    kiln_json_key(json, key);
    put_string(json, text);
}

void kiln_json_bool(kiln_buffer *json, const char *key, bool value)
{
    kiln_json_key(json, key);
    kiln_put_text(json, value ? "true" : "false");
}

void kiln_json_integer(kiln_buffer *json, const char *key, uint64_t value)
{
    kiln_json_key(json, key);
    kiln_put_integer(json, value);
}

void kiln_json_float(kiln_buffer *json, const char *key, float value)
{
    kiln_json_key(json, key);
    if (isfinite(value)) {
        kiln_put_float(json, value);
    } else {
        kiln_put_text(json, "null");
    }
}

void kiln_json_floats(kiln_buffer *json, const char *key, const float *values, size_t count)
{
    kiln_json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        kiln_json_float(json, NULL, values[i]);
    }
    kiln_json_end_array(json);
}

void kiln_json_double(kiln_buffer *json, const char *key, double value)
{
    if (isfinite(value) && (fabs(value) > FLT_MAX || fabs((float)value - value) > 1e-6)) {
        kiln_json_key(json, key);
        kiln_put_double(json, value);
    } else {
        kiln_json_float(json, key, (float)value);
    }
}

void kiln_json_doubles(kiln_buffer *json, const char *key, const double *values, size_t count)
{
    kiln_json_array(json, key);
    for (size_t i = 0; i < count; i++) {
        kiln_json_double(json, NULL, values[i]);
    }
    kiln_json_end_array(json);
}
