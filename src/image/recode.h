/* Shrinking and re-encoding one texture, in the way that its use calls for. */
#ifndef KILN_IMAGE_RECODE_H
#define KILN_IMAGE_RECODE_H

#include "image/image.h"

/* How materials read an image. Several flags are set if they read it in several ways. */
typedef struct kiln_image_use {
    uint32_t channels; /* a bit for each that is read, from red up */
    bool is_color;
    bool is_normal;
    bool is_data;
    bool needs_hidden_color; /* alpha is not its opacity, so the colour under it must stay */
    bool is_pixelated;
} kiln_image_use;

/* These set the format, sides, data and size of `out`, in scratch memory. */

/* Leaves `out->data` NULL if the source should stay. */
bool kiln_recode_image(kiln_context *ctx, const kiln_image *source, kiln_image_use use,
                       const kiln_texture_opts *opts, kiln_image *out);

/* For pixels that were made from `source`, which gives only a name and a default format. Releases
 * them. */
bool kiln_recode_pixels(kiln_context *ctx, const kiln_image *source, kiln_pixels *pixels,
                        kiln_image_use use, const kiln_texture_opts *opts, kiln_image *out);

#endif
