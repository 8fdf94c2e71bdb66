/* COLLADA's morph and skin controllers. */
#include "support/support.h"

#define MORPHED_NODE "<node id='n'><instance_controller url='#morph'/></node>"
#define SKINNED_NODE "<node id='n'><instance_controller url='#skin'/></node>"

/* "wide" has the second corner at x = 3, and "tall" the third at y = 5. */
static const char *morph_libraries(const char *method, const char *weights)
{
    return text_of("%s%s%s", dae_triangle("wide", "0 0 0 3 0 0 0 1 0"),
                   dae_triangle("tall", "0 0 0 1 0 0 0 5 0"),
                   dae_morph(method, "wide tall", weights));
}

static const kiln_scene *load_moving_morph(const char *animation)
{
    return load_text(dae_document(
        text_of("%s%s", morph_libraries("NORMALIZED", "0.5 0"), animation), MORPHED_NODE));
}

static const char *one_joint_skin(const char *source)
{
    return dae_skin((dae_binding){source, "bone", DAE_IDENTITY, "1", "1 1 1", "0 0 0 0 0 0"});
}

TEST(a_normalized_morph_blends_towards_its_targets)
{
    const kiln_scene *scene =
        load_text(dae_document(morph_libraries("NORMALIZED", "0.5 0.25"), MORPHED_NODE));
    const kiln_mesh *mesh = mesh_of(scene, "n");
    assert_int_equal(mesh->morph_count, 2);
    assert_string_equal(mesh->morphs[0].name, "wide");
    assert_string_equal(mesh->morphs[1].name, "tall");
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 2, 2, 0);
    expect_no_warnings(scene);
}

TEST(a_relative_morph_adds_its_targets)
{
    const kiln_scene *scene =
        load_text(dae_document(morph_libraries("RELATIVE", "0.5 0.25"), MORPHED_NODE));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1 + 1.5 + 0.25, 1 + 0.5 + 1.25, 0);
}

TEST(morph_targets_follow_the_units_and_axes)
{
    const char *document = dae_document(morph_libraries("NORMALIZED", "1 1"), MORPHED_NODE);
    const kiln_scene *scene =
        load_text(dae_with_asset(document, "<unit meter='0.1'/><up_axis>Z_UP</up_axis>"));
    expect_bounds(shape_at_rest(scene), 0, 0, -0.5, 0.3, 0, 0);
}

TEST(one_morph_weight_moves_while_the_other_rests)
{
    static const char *const targets[] = {"weights(1)", "weights-array(1)"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const kiln_scene *scene = load_moving_morph(
            dae_animation("a", (dae_keys){.target = targets[i], .times = "0 2", .values = "0 1"}));
        expect_bounds(shape_at(scene, 0, 1), 0, 0, 0, 2, 3, 0);
        expect_bounds(shape_at(scene, 0, 2), 0, 0, 0, 2, 5, 0);
    }
}

TEST(one_channel_may_move_all_morph_weights)
{
    const kiln_scene *scene = load_moving_morph(
        dae_animation("a", (dae_keys){.target = "weights", .times = "0 1", .values = "1 0  0 1"}));
    expect_numbers(pose_at(scene, 0, 0.25)->morph_weights[node_named(scene, "n")], 0.75, 0.25);
}

TEST(a_channel_for_a_weight_that_the_morph_lacks_gets_a_warning)
{
    const kiln_scene *scene = load_moving_morph(
        dae_animation("a", (dae_keys){.target = "weights(2)", .times = "0 1", .values = "0 1"}));
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "weights(2)");
}

TEST(a_missing_morph_target_is_named_and_the_others_keep_their_places)
{
    const char *libraries = text_of("%s%s", dae_triangle("tall", "0 0 0 1 0 0 0 5 0"),
                                    dae_morph("NORMALIZED", "gone tall", "1 0.5"));
    const kiln_scene *scene = load_text(dae_document(libraries, MORPHED_NODE));
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "gone");
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 3, 0);
}

TEST(a_skin_over_a_morph_moves_the_morphed_bind_shape)
{
    const char *skin = replaced(one_joint_skin("morph"), "<skin source='#morph'>",
                                "<skin source='#morph'><bind_shape_matrix>"
                                "2 0 0 1  0 1 0 0  0 0 1 0  0 0 0 1</bind_shape_matrix>");
    const kiln_scene *scene =
        load_text(dae_document(text_of("%s%s", morph_libraries("NORMALIZED", "1 0"), skin),
                               "<node sid='bone'><rotate>0 0 1 90</rotate></node>" SKINNED_NODE));

    /* The morph spans x from 0 to 3, the bind shape makes that 1 to 7, and the joint rotates it. */
    expect_bounds(shape_at_rest(scene), -1, 1, 0, 0, 7, 0);
}

TEST(weights_blend_joints_through_their_inverse_binds)
{
    const char *skin =
        dae_skin((dae_binding){"tri", "a b", DAE_IDENTITY "1 0 0 0  0 1 0 0  0 0 1 -1  0 0 0 1",
                               "1 3", "1 2 1", "0 0  0 0 1 1  1 0"});
    const kiln_scene *scene = load_text(dae_document(
        skin,
        "<node sid='a'><node sid='b'><translate>0 0 5</translate></node></node>" SKINNED_NODE));
    expect_numbers(posed_positions(pose_at(scene, KILN_NONE, 0), node_named(scene, "n")), 0, 0, 0,
                   1, 0, 3, 0, 1, 4);
    expect_numbers(mesh_of(scene, "n")->weights + 2, 0.75, 0.25);
}

TEST(two_instances_of_a_character_each_follow_their_own_joints)
{
    const char *libraries = text_of(
        "%s<library_nodes><node id='hero'><node id='hip' sid='bone' type='JOINT'/>"
        "<node><instance_controller url='#skin'><skeleton>#hip</skeleton></instance_controller>"
        "</node></node></library_nodes>",
        one_joint_skin("tri"));
    const kiln_scene *scene = load_text(dae_document(
        libraries, "<node><translate>-5 0 0</translate><instance_node url='#hero'/></node>"
                   "<node><translate>5 0 0</translate><instance_node url='#hero'/></node>"));
    assert_int_equal(scene->mesh_count, 1);
    expect_bounds(shape_at_rest(scene), -5, 0, 0, 6, 1, 0);
}

TEST(the_skeleton_element_chooses_among_joints_of_one_sid)
{
    const kiln_scene *scene = load_text(dae_document(
        one_joint_skin("tri"),
        "<node id='left' sid='bone'><translate>-5 0 0</translate></node>"
        "<node id='right' sid='bone'><translate>5 0 0</translate></node>"
        "<node><instance_controller url='#skin'><skeleton>#right</skeleton></instance_controller>"
        "</node>"));
    expect_bounds(shape_at_rest(scene), 5, 0, 0, 6, 1, 0);
}

#define LIFTED_BONE "<node sid='bone'><translate>0 0 2</translate></node>"

TEST(what_a_missing_joint_holds_stays_in_the_bind_pose)
{
    const char *skin = dae_skin((dae_binding){"tri", "bone lost",
                                              DAE_IDENTITY "1 0 0 7  0 1 0 0  0 0 1 0  0 0 0 1",
                                              "1", "1 1 1", "0 0  1 0  0 0"});
    const kiln_scene *scene = load_text(dae_document(skin, LIFTED_BONE SKINNED_NODE));
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "\"lost\"");
    expect_numbers(posed_positions(pose_at(scene, KILN_NONE, 0), node_named(scene, "n")), 0, 0, 2,
                   1, 0, 0, 0, 1, 2);
}

TEST(vertices_with_no_joint_stay_in_the_bind_shape)
{
    const char *skin =
        dae_skin((dae_binding){"tri", "bone", DAE_IDENTITY, "1", "1 0 1", "0 0  -1 0"});
    const kiln_scene *scene = load_text(dae_document(skin, LIFTED_BONE SKINNED_NODE));
    expect_numbers(posed_positions(pose_at(scene, KILN_NONE, 0), node_named(scene, "n")), 0, 0, 2,
                   1, 0, 0, 0, 1, 0);
}

TEST(a_skin_whose_indices_do_not_fit_is_refused)
{
    static const char *const faults[][2] = {{"0 0 0 0 1 0", "joint index 1"},
                                            {"0 0 0 0 0 1", "weight index 1"},
                                            {"0 0 0 0", "<vcount>"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *skin =
            dae_skin((dae_binding){"tri", "bone", DAE_IDENTITY, "1", "1 1 1", faults[i][0]});
        expect_error(refusal_of_text(dae_document(skin, LIFTED_BONE SKINNED_NODE)),
                     KILN_ERROR_MALFORMED, faults[i][1]);
    }
}

TEST(a_skin_with_too_few_inverse_binds_is_refused)
{
    const char *skin =
        dae_skin((dae_binding){"tri", "bone other", DAE_IDENTITY, "1", "1 1 1", "0 0 0 0 0 0"});
    expect_error(refusal_of_text(dae_document(skin, LIFTED_BONE SKINNED_NODE)),
                 KILN_ERROR_MALFORMED, "2 joint names, but only 1 inverse bind");
}

TEST(a_controller_that_is_its_own_source_is_refused)
{
    expect_error(refusal_of_text(dae_document(one_joint_skin("skin"), LIFTED_BONE SKINNED_NODE)),
                 KILN_ERROR_MALFORMED, "cycle");
}
