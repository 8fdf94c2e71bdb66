/* The C interface of the Draco module, a shared library that is loaded on first use so that
 * neither Draco nor the C++ library slows the start of a program. */
#ifndef KILN_FORMATS_GLTF_DRACO_MODULE_H
#define KILN_FORMATS_GLTF_DRACO_MODULE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An attribute to decode, in the type of its glTF accessor. */
typedef struct gltf_draco_attribute {
    uint32_t id;
    uint32_t component_type;
    uint32_t width;
    void *data; /* set by the decoder: `vertex_count` elements with no padding */
} gltf_draco_attribute;

typedef struct gltf_draco_job {
    const char *bytes;
    size_t size;
    size_t memory_limit;                                   /* for Draco's own allocations */
    void *(*alloc)(void *user, size_t count, size_t size); /* for the results */
    void *user;
    gltf_draco_attribute *attributes;
    size_t attribute_count;

    size_t vertex_count;
    uint32_t *indices; /* stays NULL for a point cloud */
    size_t index_count;
} gltf_draco_job;

typedef enum gltf_draco_status {
    GLTF_DRACO_OK,
    GLTF_DRACO_DAMAGED,
    GLTF_DRACO_WRONG_ATTRIBUTE, /* missing, or with values that its accessor cannot hold */
    GLTF_DRACO_NO_MEMORY
} gltf_draco_status;

typedef gltf_draco_status gltf_draco_decoder(gltf_draco_job *job);

/* The number in the name changes with the structs above. */
__attribute__((visibility("default"))) gltf_draco_decoder kiln_draco_decode_1;

#ifdef __cplusplus
}
#endif

#endif
