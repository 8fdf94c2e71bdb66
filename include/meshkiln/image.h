/* Decoding and encoding images. Zero selects the default in every option. */
#ifndef MESHKILN_IMAGE_H
#define MESHKILN_IMAGE_H

#include <meshkiln/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rows from the top, with no padding. A pixel is four bytes, and alpha is not premultiplied. */
typedef struct kiln_pixels {
    uint32_t width;
    uint32_t height;
    uint8_t *rgba;
} kiln_pixels;

/* Reads an image file's header. If the format is known, returns true and sets `format`, `width`,
 * `height`, `data` and `size` of `out`. The bytes are not copied. */
KILN_API bool kiln_identify_image(const void *data, size_t size, kiln_image *out);

typedef struct kiln_decode_opts {
    const char *name;   /* shown in messages; NULL: "<image>" */
    kiln_limits limits; /* only `memory` and `pixels` count */
} kiln_decode_opts;

/* Decodes an image file, such as a kiln_image's `data`. Values are as stored: no gamma or colour
 * profile is applied. Release the result with kiln_pixels_free(). On failure returns NULL and fills
 * `err`. */
KILN_API kiln_pixels *kiln_decode_image(const void *data, size_t size, const kiln_decode_opts *opts,
                                        kiln_error *err);
KILN_API void kiln_pixels_free(kiln_pixels *pixels); /* NULL is allowed */

typedef struct kiln_encode_opts {
    kiln_image_format format; /* PNG, JPEG or WebP; 0: PNG */
    uint32_t quality;         /* 1 to 100; 0: 90. WebP is lossless at 100. */
} kiln_encode_opts;

typedef struct kiln_encoded_image {
    const uint8_t *data;
    size_t size;
} kiln_encoded_image;

/* Returns the bytes of an image file, which has an alpha channel only if a pixel needs it and it is
 * not JPEG. Release them with kiln_encoded_image_free(). On failure returns NULL and fills `err`.
 */
KILN_API kiln_encoded_image *kiln_encode_image(const kiln_pixels *pixels,
                                               const kiln_encode_opts *opts, kiln_error *err);
KILN_API void kiln_encoded_image_free(kiln_encoded_image *image); /* NULL is allowed */

typedef struct kiln_texture_opts {
    uint32_t max_size;        /* pixels on the longer side; 0: any */
    kiln_image_format format; /* PNG, JPEG or WebP; 0: JPEG and WebP stay so, the rest become PNG */
    uint32_t quality;         /* 1 to 100, of colour; 0: 80. WebP is lossless at 100. */
    uint32_t data_quality;    /* of normal and data maps; 0: halfway from `quality` to 100 */

    /* The scene will be saved as glTF. Its maps are first packed as glTF wants them, and JPEG or
     * WebP then leaves out the channels that glTF does not read. */
    bool for_gltf;

    const char *name; /* shown in messages; NULL: "<scene>" */
    uint32_t jobs;    /* threads; 0: one per core. The result does not depend on it. */
} kiln_texture_opts;

/* Shrinks and re-encodes the images that materials use. An image stays as it is unless the result
 * is smaller. Packing adds images and removes those that they replace, so indices can change.
 * Warnings are added to the scene's. After a failure the scene is still valid, and looks the same.
 */
KILN_API bool kiln_compress_textures(kiln_scene *scene, const kiln_texture_opts *opts,
                                     kiln_error *err);

/* The usual extension, without a dot; "" for KILN_IMAGE_MISSING. */
KILN_API const char *kiln_image_extension(kiln_image_format format);

#ifdef __cplusplus
}
#endif

#endif
