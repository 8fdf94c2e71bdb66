/* Writing JSON straight into a buffer: no tree, and floats in their shortest form.
 * `key` names the member inside an object, and is NULL anywhere else. */
#ifndef KILN_BASE_JSON_H
#define KILN_BASE_JSON_H

#include "base/buffer.h"

void kiln_json_object(kiln_buffer *json, const char *key);
void kiln_json_array(kiln_buffer *json, const char *key);
void kiln_json_end_object(kiln_buffer *json);
void kiln_json_end_array(kiln_buffer *json);

/* Ends an object or array that has a plain key, and removes it if it is empty. */
void kiln_json_end_optional(kiln_buffer *json, char bracket);

/* Starts a value that the caller writes by other means. */
void kiln_json_key(kiln_buffer *json, const char *key);

void kiln_json_string(kiln_buffer *json, const char *key, const char *text);
void kiln_json_bool(kiln_buffer *json, const char *key, bool value);
void kiln_json_integer(kiln_buffer *json, const char *key, uint64_t value);

/* A number that is not finite is written as null. */
void kiln_json_float(kiln_buffer *json, const char *key, float value);
void kiln_json_floats(kiln_buffer *json, const char *key, const float *values, size_t count);

/* As short as a float, unless that would be off by more than a millionth. */
void kiln_json_double(kiln_buffer *json, const char *key, double value);
void kiln_json_doubles(kiln_buffer *json, const char *key, const double *values, size_t count);

#endif
