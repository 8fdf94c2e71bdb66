/* Where the bytes of a model go. */
#ifndef MESHKILN_SIZES_H
#define MESHKILN_SIZES_H

#include <meshkiln/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes, with those of a file's buffers and images. */
typedef struct kiln_sizes {
    uint64_t images;
    uint64_t vertices;
    uint64_t indices; /* Draco's count as vertices */
    uint64_t morphs;
    uint64_t animation; /* keys and inverse bind matrices */
    uint64_t json;      /* without the data that it embeds */
    uint64_t other;     /* headers, padding, base64's overhead, and the data of extensions */
} kiln_sizes;

/* For a scene that was loaded from glTF, gives what its files held, whatever has been edited since,
 * and returns true. For any other, gives the plain size of its data, with no `json` or `other`, and
 * returns false. kiln_save_opts.sizes gives the same for an output. */
KILN_API bool kiln_get_sizes(const kiln_scene *scene, kiln_sizes *out);

#ifdef __cplusplus
}
#endif

#endif
