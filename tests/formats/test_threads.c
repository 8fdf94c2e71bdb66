/* Every use of threads gives what one thread does. `make thread-test` runs these under
 * ThreadSanitizer, so the inputs are large enough to be split into several tasks. */
#include "support/fbx.h"
#include "support/support.h"

#include "base/table.h"

#include <pthread.h>

#define EMBER_FBX (PROJECT_FOLDER "/examples/ember/ember.fbx")

enum { JOBS = 4, QUAD_COUNT = 36000 };

/* A hash of the file, or 0 on failure. Unlike the tests' helpers, it suits any thread. */
static uint64_t hash_as(const kiln_scene *scene, kiln_save_opts opts)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    bool ok = scene && stream && kiln_save_stream(scene, stream, &opts, NULL);
    uint64_t hash = stream && fclose(stream) == 0 && ok ? kiln_hash(bytes, size) : 0;
    free(bytes);
    return hash;
}

static void count_report(void *count, const char *stage, double fraction)
{
    (void)stage, (void)fraction;
    ++*(size_t *)count;
}

static void expect_same_on_threads(blob file, kiln_format written)
{
    size_t reports = 0; /* only work that is split into tasks gives any */
    const kiln_scene *alone = load_blob(
        file,
        (&(kiln_load_opts){.jobs = 1, .normals = true, .progress = {count_report, &reports}}));
    const kiln_scene *shared = load_blob(file, (&(kiln_load_opts){.jobs = JOBS, .normals = true}));
    uint64_t expected = hash_as(alone, (kiln_save_opts){.format = written, .jobs = 1});
    assert_true(reports > 1 && expected);
    assert_int_equal(hash_as(shared, (kiln_save_opts){.format = written, .jobs = JOBS}), expected);
}

/* The heights are uneven, so that the numbers do not compress into one small task. */
static const char *quad_positions(size_t count, char separator)
{
    char *text = allocate(count, 96);
    char *end = text;
    for (size_t i = 0; i < 4 * count; i++) {
        end += sprintf(end, "%zu%c%zu%c0.%zu%c", i / 4 + (i + 1) / 2 % 2, separator, i / 2 % 2,
                       separator, i * i % 99991, separator);
    }
    end[-1] = '\0';
    return text;
}

/* FBX marks the last corner of a polygon by its complement. */
static const char *quad_indices(size_t count, bool for_fbx)
{
    char *text = allocate(count, 40);
    char *end = text;
    for (int i = 0; i < 4 * (int)count; i++) {
        end += sprintf(end, for_fbx ? "%d," : "%d ", for_fbx && i % 4 == 3 ? -i - 1 : i);
    }
    end[-1] = '\0';
    return text;
}

TEST(obj_is_read_and_written_alike_on_threads)
{
    expect_same_on_threads(blob_of(obj_grid(270)), KILN_FORMAT_OBJ);
}

TEST(collada_is_read_alike_on_threads)
{
    const char *polygons =
        text_of("<polylist count='%d'><input semantic='VERTEX' source='#big-v' "
                "offset='0'/><vcount>%s</vcount><p>%s</p></polylist>",
                QUAD_COUNT, repeated("4 ", QUAD_COUNT), quad_indices(QUAD_COUNT, false));
    expect_same_on_threads(
        blob_of(dae_document(dae_mesh("big", quad_positions(QUAD_COUNT, ' '), "", polygons),
                             "<node><instance_geometry url='#big'/></node>")),
        KILN_FORMAT_GLB);
}

static const char *fbx_quads(size_t count)
{
    return fbx_document("1>0;2>1", fbx_model(1, "n", ""),
                        fbx_geometry(quad_positions(count, ','), quad_indices(count, true), ""));
}

TEST(fbx_is_read_alike_on_threads)
{
    expect_same_on_threads(blob_of(fbx_quads(QUAD_COUNT)), KILN_FORMAT_GLB);
    expect_same_on_threads(fbx_binary(fbx_quads(2000), (fbx_encoding){7400, false, true}),
                           KILN_FORMAT_GLB);
}

TEST(several_files_load_alike_on_threads)
{
    const char *const paths[] = {EMBER_DAE, EMBER_FBX, case_path("obj_map_options.obj"),
                                 case_path("md5_five_weights.md5mesh")};
    uint64_t hashes[2];
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        const kiln_load_opts opts = {.jobs = i ? JOBS : 1};
        hashes[i] = hash_as(keep_scene(kiln_load_files(paths, COUNT_OF(paths), &opts, NULL, NULL)),
                            (kiln_save_opts){0});
    }
    assert_true(hashes[0] != 0);
    assert_int_equal(hashes[1], hashes[0]);
}

typedef struct errand {
    const char *path;
    const kiln_scene *scene;
    uint64_t hash;
} errand;

static void *load_own_scene(void *user)
{
    errand *own = user;
    kiln_scene *scene = kiln_load_file(own->path, &(kiln_load_opts){.tangents = true}, NULL);
    own->hash = hash_as(scene, (kiln_save_opts){.quantize = true, .compress = true});
    kiln_scene_free(scene);
    return NULL;
}

static void *read_shared_scene(void *user)
{
    static const kiln_format formats[] = {KILN_FORMAT_GLB, KILN_FORMAT_OBJ, KILN_FORMAT_RAW_SKIN,
                                          KILN_FORMAT_RAW_ANIM, KILN_FORMAT_BUNDLE_CBOR};
    errand *own = user;
    double bounds[6];
    kiln_pose *pose = kiln_pose_create(own->scene);
    if (pose) {
        kiln_pose_sample(pose, 0, 0.25);
    }
    own->hash =
        pose && kiln_pose_bounds(pose, bounds, bounds + 3) && kiln_scene_validate(own->scene, NULL)
            ? kiln_hash(bounds, sizeof bounds)
            : 0;
    for (size_t i = 0; own->hash && i < COUNT_OF(formats); i++) {
        uint64_t hash = hash_as(own->scene, (kiln_save_opts){.format = formats[i]});
        own->hash = hash ? own->hash + hash : 0;
    }
    kiln_pose_free(pose);
    return NULL;
}

/* Runs all errands at once, and then each again by itself. */
static void expect_same_at_once(void *(*work)(void *), errand *errands, size_t count)
{
    pthread_t *threads = allocate(count, sizeof *threads);
    size_t started = 0;
    while (started < count &&
           pthread_create(&threads[started], NULL, work, &errands[started]) == 0) {
        started++;
    }
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    for (size_t i = 0; i < count; i++) {
        errand alone = errands[i];
        work(&alone);
        assert_true(alone.hash != 0);
        assert_int_equal(errands[i].hash, alone.hash);
    }
}

TEST(separate_scenes_are_used_on_separate_threads)
{
    const char *const paths[] = {EMBER_DAE,
                                 EMBER_FBX,
                                 case_path("obj_map_options.obj"),
                                 case_path("obj_concave.obj"),
                                 case_path("md5_five_weights.md5mesh"),
                                 (PROJECT_FOLDER "/fuzz/seeds/gltf/materials.glb")};
    errand errands[2 * COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(errands); i++) {
        errands[i] = (errand){.path = paths[i / 2]};
    }
    expect_same_at_once(load_own_scene, errands, COUNT_OF(errands));
}

TEST(one_scene_is_read_on_several_threads)
{
    const errand first = {.scene = load_path(EMBER_DAE, NULL)};
    errand errands[] = {first, first, first};
    expect_same_at_once(read_shared_scene, errands, COUNT_OF(errands));
}
