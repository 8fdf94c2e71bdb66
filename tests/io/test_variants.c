/* --variant with glTF's material variants. */
#include "support/gltf.h"
#include "support/support.h"

static const char *write_model(void)
{
    return write_text(
        "a.gltf",
        gltf_text(gltf_start(),
                  "'extensionsUsed':['KHR_materials_variants'],"
                  "'extensions':{'KHR_materials_variants':{'variants':[{'name':'Day'},{'name':'"
                  "Night'}]}},"
                  "'materials':[{'name':'plain'},{'name':'dark'}],'nodes':[{'mesh':0}]," GLTF_MESH(
                      GLTF_CORNERS ",'material':0,'extensions':{'KHR_materials_variants':{'"
                                   "mappings':[{'material':1,'variants':[1]}]}}")));
}

static const char *material_with(const char *variant)
{
    const kiln_scene *scene =
        load_path(write_model(), &((kiln_load_opts){.variants = &variant, .variant_count = 1}));
    return scene->materials[scene->meshes[0].primitives[0].material].name;
}

TEST(a_variant_replaces_only_the_materials_that_it_maps)
{
    assert_string_equal(material_with("Night"), "dark");
    assert_string_equal(material_with("Day"), "plain");
}

TEST(an_unknown_variant_is_refused_with_the_choices)
{
    expect_exit(run_meshkiln("info", write_model(), "--variant", "Dusk"), 1, "\"Day\", \"Night\"");
    expect_exit(run_meshkiln("convert", write_model(), "-o-", "--variant", "a=b"), 0, "only USD");
}
