/* Small images that would take gigabytes if their sizes were believed, or multiplied. */
#include "support/support.h"

static blob bmp_claiming(uint32_t width, uint32_t height, size_t size)
{
    const uint32_t header[] = {(uint32_t)size, 0, 54, 40, width, height, 1 | 24 << 16};
    char *bytes = allocate(size, 1);
    bytes[0] = 'B';
    bytes[1] = 'M';
    memcpy(bytes + 2, header, sizeof header);
    return (blob){bytes, size};
}

TEST(an_image_too_short_for_the_size_that_it_claims_is_left_out)
{
    write_blob("huge.bmp", bmp_claiming(16000, 16000, 100));
    write_text("paint.mtl", "newmtl paint\nmap_Kd huge.bmp\nmap_Pr huge.bmp\nmap_Pm huge.bmp\n"
                            "map_bump huge.bmp\nmap_Ke huge.bmp\n");
    expect_exit(run_capped("convert", write_text("a.obj", OBJ_PAINTED), "-o", "a.glb", "--limit",
                           "memory=64"),
                0, "\"huge.bmp\" is damaged");
}

TEST(a_row_and_a_column_are_not_packed_into_a_huge_image)
{
    write_blob("row.bmp", bmp_claiming(16000, 1, 70000));
    write_blob("column.bmp", bmp_claiming(1, 15000, 70000));
    write_text("paint.mtl", "newmtl paint\nmap_Pr row.bmp\nmap_Pm column.bmp\n");
    expect_success(run_capped("convert", write_text("a.obj", OBJ_PAINTED), "-o", "a.glb"));
    picture packed = decode_png(read_image(parse_glb(read_blob("a.glb")), 0));
    assert_int_equal(packed.width * packed.height, 16000);
}

TEST(flat_images_that_must_be_repacked_count_against_the_expansion_limit)
{
    enum { SIDE = 1500 };
    write_blob("flat.png", png_of((picture){SIDE, SIDE, allocate((size_t)SIDE * SIDE, 4)}));
    write_text("paint.mtl", "newmtl paint\nmap_Pm flat.png\n");
    expect_exit(run_meshkiln("convert", write_text("a.obj", OBJ_PAINTED), "-o", "a.glb", "--limit",
                             "expansion=1"),
                1, "expansion limit");
}
