#include "support/support.h"

#include <stdatomic.h>

typedef struct countdown {
    atomic_int polls_left;
} countdown;

/* Asks only once, which must be enough. */
static bool cancel_at_zero(void *user)
{
    return atomic_fetch_sub(&((countdown *)user)->polls_left, 1) == 0;
}

TEST(a_load_can_be_cancelled_at_every_poll)
{
    const char *const paths[] = {write_text("a.obj", OBJ_TRIANGLE), EMBER_DAE};
    for (size_t i = 0; i < 2; i++) {
        kiln_scene *scene = NULL;
        int polls = 0;
        for (; !scene; polls += 1 + polls / 8) {
            kiln_error err;
            countdown count = {polls};
            const kiln_load_opts opts = {.cancel = {cancel_at_zero, &count}, .tangents = true};
            scene = kiln_load_file(paths[i], &opts, &err);
            assert_int_equal(err.status, count.polls_left < 0 ? KILN_ERROR_CANCELLED : KILN_OK);
        }
        assert_true(polls > 2);
        kiln_scene_free(scene);
    }
}

TEST(a_cancelled_save_leaves_no_file)
{
    kiln_scene *scene = kiln_load_file(EMBER_DAE, NULL, NULL);
    assert_non_null(scene);
    const char *const paths[] = {"a.gltf", "a.obj", "a.glb", "a.cbor"};
    for (size_t i = 0; i < 4; i++) {
        const char *before = list_folder(".");
        kiln_error err;
        int polls = 0;
        for (;; polls += 1 + polls / 2) {
            countdown count = {polls};
            const kiln_save_opts opts = {.cancel = {cancel_at_zero, &count}};
            if (kiln_save_file(scene, paths[i], &opts, &err)) {
                assert_true(count.polls_left >= 0);
                break;
            }
            assert_int_equal(err.status, KILN_ERROR_CANCELLED);
            assert_string_equal(list_folder("."), before);
        }
        assert_true(polls > 0);
    }
    kiln_scene_free(scene);
}
