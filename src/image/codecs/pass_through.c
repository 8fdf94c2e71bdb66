/* The formats of glTF extensions that are recognised and copied, but never decoded. */
#include "image/codecs/codecs.h"

bool kiln_ktx2_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { HEADER_SIZE = 80 };
    if (size < HEADER_SIZE || memcmp(bytes, "\xABKTX 20\xBB\r\n\x1A\n", 12) != 0) {
        return false;
    }
    out->width = kiln_little_endian(bytes + 20, 4);
    out->height = kiln_little_endian(bytes + 24, 4);
    return true;
}

/* The size is in an "ispe" box, in the metadata that follows the file type. */
bool kiln_avif_identify(const uint8_t *bytes, size_t size, kiln_image *out)
{
    enum { BOX_REST = 16, SEARCHED_SIZE = 4096 };
    if (size < BOX_REST || memcmp(bytes + 4, "ftypavif", 8) != 0) {
        return false;
    }
    for (size_t at = 0; at < SEARCHED_SIZE && at + BOX_REST <= size; at++) {
        if (memcmp(bytes + at, "ispe", 4) == 0) {
            out->width = kiln_big_endian(bytes + at + 8, 4);
            out->height = kiln_big_endian(bytes + at + 12, 4);
            return true;
        }
    }
    return false;
}
