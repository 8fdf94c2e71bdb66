/* Loads meshoptimizer on its first use. It has no archive to link, and loading it with the C++
 * library would add half to the time of a small conversion. Only the command links this file. A
 * function that is missing here still works, but makes the linker load the library at start-up. */
#include "base/os/os.h"

#include <meshoptimizer.h>

/* cmake/Command.cmake defines MESHOPTIMIZER_LIBRARY. */
static kiln_os_function *find(_Atomic(kiln_os_function *) *cache, const char *name)
{
    if (!*cache) {
        void *library = kiln_os_open_library(MESHOPTIMIZER_LIBRARY);
        kiln_os_function *function = library ? kiln_os_find_function(library, name) : NULL;
        if (!function) {
            const char *const message[] = {"meshkiln: cannot load ", name,
                                           " from " MESHOPTIMIZER_LIBRARY "\n", NULL};
            kiln_os_exit_with_message(message, 1);
        }
        *cache = function;
    }
    return *cache;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and parameter lists. */
#define DEFINE(result, give, name, parameters, arguments)                                          \
    result name parameters                                                                         \
    {                                                                                              \
        static _Atomic(kiln_os_function *) cache;                                                  \
        give((result(*) parameters)find(&cache, #name)) arguments;                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define FUNCTION(result, name, parameters, arguments)                                              \
    DEFINE(result, return, name, parameters, arguments)
#define PROCEDURE(name, parameters, arguments) DEFINE(void, , name, parameters, arguments)

PROCEDURE(meshopt_decodeFilterExp, (void *buffer, size_t count, size_t stride),
          (buffer, count, stride))
PROCEDURE(meshopt_decodeFilterOct, (void *buffer, size_t count, size_t stride),
          (buffer, count, stride))
PROCEDURE(meshopt_decodeFilterQuat, (void *buffer, size_t count, size_t stride),
          (buffer, count, stride))
FUNCTION(int, meshopt_decodeIndexBuffer,
         (void *destination, size_t index_count, size_t index_size, const unsigned char *buffer,
          size_t buffer_size),
         (destination, index_count, index_size, buffer, buffer_size))
FUNCTION(int, meshopt_decodeIndexSequence,
         (void *destination, size_t index_count, size_t index_size, const unsigned char *buffer,
          size_t buffer_size),
         (destination, index_count, index_size, buffer, buffer_size))
FUNCTION(int, meshopt_decodeVertexBuffer,
         (void *destination, size_t vertex_count, size_t vertex_size, const unsigned char *buffer,
          size_t buffer_size),
         (destination, vertex_count, vertex_size, buffer, buffer_size))
PROCEDURE(meshopt_encodeFilterOct,
          (void *destination, size_t count, size_t stride, int bits, const float *data),
          (destination, count, stride, bits, data))
PROCEDURE(meshopt_encodeFilterQuat,
          (void *destination, size_t count, size_t stride, int bits, const float *data),
          (destination, count, stride, bits, data))
FUNCTION(size_t, meshopt_encodeIndexBuffer,
         (unsigned char *buffer, size_t buffer_size, const unsigned int *indices,
          size_t index_count),
         (buffer, buffer_size, indices, index_count))
FUNCTION(size_t, meshopt_encodeIndexBufferBound, (size_t index_count, size_t vertex_count),
         (index_count, vertex_count))
FUNCTION(size_t, meshopt_encodeIndexSequence,
         (unsigned char *buffer, size_t buffer_size, const unsigned int *indices,
          size_t index_count),
         (buffer, buffer_size, indices, index_count))
FUNCTION(size_t, meshopt_encodeIndexSequenceBound, (size_t index_count, size_t vertex_count),
         (index_count, vertex_count))
PROCEDURE(meshopt_encodeIndexVersion, (int version), (version))
FUNCTION(size_t, meshopt_encodeVertexBuffer,
         (unsigned char *buffer, size_t buffer_size, const void *vertices, size_t vertex_count,
          size_t vertex_size),
         (buffer, buffer_size, vertices, vertex_count, vertex_size))
FUNCTION(size_t, meshopt_encodeVertexBufferBound, (size_t vertex_count, size_t vertex_size),
         (vertex_count, vertex_size))
PROCEDURE(meshopt_encodeVertexVersion, (int version), (version))
PROCEDURE(meshopt_optimizeVertexCache,
          (unsigned int *destination, const unsigned int *indices, size_t index_count,
           size_t vertex_count),
          (destination, indices, index_count, vertex_count))
PROCEDURE(meshopt_optimizeVertexCacheStrip,
          (unsigned int *destination, const unsigned int *indices, size_t index_count,
           size_t vertex_count),
          (destination, indices, index_count, vertex_count))
FUNCTION(size_t, meshopt_simplify,
         (unsigned int *destination, const unsigned int *indices, size_t index_count,
          const float *vertex_positions, size_t vertex_count, size_t vertex_positions_stride,
          size_t target_index_count, float target_error, unsigned int options, float *result_error),
         (destination, indices, index_count, vertex_positions, vertex_count,
          vertex_positions_stride, target_index_count, target_error, options, result_error))
FUNCTION(float, meshopt_simplifyScale,
         (const float *vertex_positions, size_t vertex_count, size_t vertex_positions_stride),
         (vertex_positions, vertex_count, vertex_positions_stride))
