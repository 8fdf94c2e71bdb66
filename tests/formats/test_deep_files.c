/* Deeply nested files load on the small stack of a host's thread. */
#include "support/fbx.h"
#include "support/support.h"

#include <pthread.h>

enum { DEPTH = 2000, STACK_SIZE = 256 << 10 };

typedef struct load_job {
    const char *path;
    kiln_error err;
    uint32_t node_count;
} load_job;

static void *load(void *user)
{
    load_job *job = user;
    kiln_scene *scene = kiln_load_file(job->path, NULL, &job->err);
    job->node_count = scene ? scene->node_count : 0;
    kiln_scene_free(scene);
    return NULL;
}

static uint32_t nodes_loaded_on_small_stack(blob file)
{
    load_job job = {.path = write_blob("deep", file)};
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_SIZE), 0);
    assert_int_equal(pthread_create(&thread, &attributes, load, &job), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    assert_string_equal(job.err.message, "");
    return job.node_count;
}

static const char *nested(const char *open, const char *close)
{
    return text_of("%s%s", repeated(open, DEPTH), repeated(close, DEPTH));
}

TEST(nested_collada_nodes_load_on_a_small_stack)
{
    const char *document = dae_document("", nested("<node>" DAE_TRIANGLE, "</node>"));
    assert_int_equal(nodes_loaded_on_small_stack(blob_of(document)), DEPTH);
}

TEST(a_chain_of_collada_instances_loads_on_a_small_stack)
{
    const char *library =
        text_of("<library_nodes>%s<node id='n%d'/></library_nodes>",
                numbered("<node id='n@'><instance_node url='#n^'/></node>", DEPTH), DEPTH);
    const char *document = dae_document(library, "<node><instance_node url='#n0'/></node>");
    assert_int_equal(nodes_loaded_on_small_stack(blob_of(document)), DEPTH + 2);
}

TEST(nested_fbx_records_load_on_a_small_stack)
{
    const char *document = fbx_document("", fbx_model(1, "n", ""), nested("A: {\n", "}\n"));
    assert_int_equal(nodes_loaded_on_small_stack(blob_of(document)), 1);
    assert_int_equal(
        nodes_loaded_on_small_stack(fbx_binary(document, (fbx_encoding){.version = 7400})), 1);
}

TEST(nested_fbx_6100_channels_load_on_a_small_stack)
{
    const char *take = text_of("Take: 't' {\nModel: 'Model::n' {\n%s}\n}\n",
                               nested("Channel: 'Transform' {\n", "}\n"));
    const char *document = fbx_old_document("Model: 'Model::n', 'Null' {\n}\n", "", take);
    assert_int_equal(nodes_loaded_on_small_stack(blob_of(document)), 1);
}

TEST(a_chain_of_fbx_nodes_loads_on_a_small_stack)
{
    const char *document =
        text_of("FBXHeaderExtension: { FBXVersion: 7400 } Objects: {%s} Connections: {%s}",
                numbered("Model: 1@, \"Model::n\", \"Null\" {}\n", DEPTH),
                numbered("C: \"OO\",1^,1@\n", DEPTH - 1));
    assert_int_equal(nodes_loaded_on_small_stack(blob_of(document)), DEPTH);
}

TEST(a_chain_of_md5_joints_loads_on_a_small_stack)
{
    const char *document = text_of(
        "MD5Version 10 numJoints %d numMeshes 0 joints { \"root\" -1 ( 0 0 0 ) ( 0 0 0 ) %s }",
        DEPTH + 1, numbered("\"j\" @ ( 0 0 0 ) ( 0 0 0 )\n", DEPTH));
    assert_int_equal(nodes_loaded_on_small_stack(blob_of(document)), DEPTH + 1);
}
