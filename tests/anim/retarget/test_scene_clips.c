#include "support/support.h"

TEST(a_model_among_the_clips_of_an_entity_is_still_placed_if_it_does_not_fit)
{
    write_text("a.obj", OBJ_TRIANGLE);
    const kiln_scene *scene = load_text("meshkiln: 1\nentities:\n- {model: [a.obj, '" PROJECT_FOLDER
                                        "/examples/ember/ember.dae']}\n");
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "placed beside");
    assert_int_equal(shape_at_rest(scene).count,
                     shape_at_rest(load_path(EMBER_DAE, NULL)).count + 1);
}
