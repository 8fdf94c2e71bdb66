/* The uniforms that the viewer's inspector offers. */
#include "support/support.h"

#include "compose/outline.h"

TEST(a_declared_uniform_has_its_type_and_initial_value)
{
    kiln_shader shader = {0};
    kiln_declared_uniform found[8];
    shader.stages[KILN_FRAGMENT_STAGE] = "uniform bool flip = true;\nuniform int steps = 3;\n"
                                         "uniform vec2 shift = vec2(0.5, 2), other;\n";
    assert_int_equal(kiln_list_uniforms(&shader, found, COUNT_OF(found)), 4);
    assert_true(found[0].is_flag && !found[0].is_integer && found[0].initial[0] == 1);
    assert_true(!found[1].is_flag && found[1].is_integer && found[1].initial[0] == 3);
    assert_true(!found[2].is_flag && !found[2].is_integer && found[2].width == 2);
    assert_true(found[2].initial[0] == 0.5 && found[2].initial[1] == 2);
    assert_string_equal(found[3].name, "other");
    assert_true(found[3].initial[0] == 0 && found[3].initial[1] == 0);
}
