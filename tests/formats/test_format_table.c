/* Listing and recognising formats. */
#include "support/support.h"

TEST(a_format_is_written_exactly_if_the_table_says_so)
{
    kiln_format format = KILN_FORMAT_UNKNOWN + 1;
    for (const kiln_format_info *info; (info = kiln_get_format_info(format)); format++) {
        kiln_error err = {0};
        assert_int_equal(kiln_format_from_name(info->name), format);
        kiln_save_file(built_triangle(), "out", &(kiln_save_opts){.format = format}, &err);
        assert_int_equal(!strstr(err.message, "none of the formats"), info->writable);
    }
    assert_true(format > KILN_FORMAT_SCENE);
    assert_null(kiln_get_format_info(KILN_FORMAT_UNKNOWN));
}

TEST(a_file_is_recognised_by_its_content)
{
    kiln_error err;
    assert_int_equal(kiln_format_from_file(write_text("a.txt", OBJ_TRIANGLE), &err),
                     KILN_FORMAT_OBJ);
    assert_false(kiln_format_from_file(write_text("ci.yaml", "jobs: []\n"), &err));
    assert_int_equal(err.status, KILN_ERROR_FORMAT);
    assert_false(kiln_format_from_file("absent.obj", &err));
    assert_int_equal(err.status, KILN_ERROR_IO);
}
