/* Each output has a stamp of its own, so that shards share no file and a kill loses one result at
 * most. A stamp is the signature, then an entry for the output, one for the input, and one for
 * every other file that was read or missed. An entry is a state and a path, each ending in NUL. A
 * last word tells a whole stamp from one that was cut short. */
#include "base/buffer.h"
#include "base/input.h"
#include "base/os/os.h"
#include "common/batch/batch.h"

#include <errno.h>
#include <inttypes.h>

static const char MISSING[] = "missing";
static const char END[] = "end";

typedef struct path_text {
    char text[FILENAME_MAX];
} path_text;

typedef struct state_text {
    char text[48];
} state_text;

static path_text path_below(const batch *self, const char *subfolder, const task *item,
                            const char *suffix)
{
    path_text path;
    snprintf(path.text, sizeof path.text, "%s%s%s%s", self->folder, subfolder, item->name, suffix);
    return path;
}

static path_text stamp_path(const batch *self, const task *item)
{
    return path_below(self, ".meshkiln/", item, ".stamp");
}

static state_text describe(kiln_os_state state)
{
    state_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64 " %" PRId64, state.size, state.modified);
    return out;
}

/* Without its time, so that stamps are the same from run to run and survive a copy. */
static state_text describe_output(const batch *self, const task *item)
{
    return describe(
        (kiln_os_state){.size = kiln_os_state_of(path_below(self, "", item, "").text).size});
}

/* Searches again, since a texture may turn up in any of the folders that a load would try. */
static bool is_still_missing(batch *self, const task *item, kiln_span path)
{
    kiln_span folder = kiln_path_folder(kiln_span_of(item->input));
    return path.size >= folder.size && memcmp(path.data, folder.data, folder.size) == 0 &&
           !kiln_can_find_file(item->input, path.data + folder.size, &self->passed->load);
}

static bool matches(batch *self, const task *item, kiln_span stamp)
{
    if (stamp.size <= self->signature.size || stamp.data[stamp.size - 1] != '\0' ||
        memcmp(stamp.data, self->signature.data, self->signature.size) != 0) {
        return false;
    }
    stamp = kiln_span_from(stamp, self->signature.size);
    bool same = kiln_span_is(kiln_take_until(&stamp, '\0'), describe_output(self, item).text) &&
                kiln_span_is(kiln_take_until(&stamp, '\0'), item->name);
    for (bool is_input = true; same; is_input = false) {
        kiln_span state = kiln_take_until(&stamp, '\0');
        if (kiln_span_is(state, END)) {
            return !is_input;
        }
        kiln_span path = kiln_take_until(&stamp, '\0');
        same = path.size &&
               (!is_input || kiln_span_is(path, item->input) ||
                kiln_os_same_file(path.data, item->input)) &&
               (kiln_span_is(state, MISSING)
                    ? is_still_missing(self, item, path)
                    : kiln_span_is(state, describe(kiln_os_state_of(path.data)).text));
    }
    return false;
}

bool is_up_to_date(batch *self, const task *item)
{
    kiln_context ctx;
    kiln_input stamp;
    kiln_context_start(&ctx, item->name, self->ctx.limits, self->ctx.scratch.budget);
    bool same = kiln_input_open(&ctx, stamp_path(self, item).text, true, &stamp) == 0;
    if (same) {
        same = matches(self, item, stamp.bytes);
        kiln_input_close(&ctx, &stamp);
    }
    return kiln_context_finish(&ctx, same, NULL);
}

static path_text folder_of(const char *path)
{
    path_text out;
    kiln_span folder = kiln_path_folder(kiln_span_of(path));
    snprintf(out.text, sizeof out.text, "%.*s.", (int)folder.size, folder.data);
    return out;
}

/* Straight in place, which takes half the system calls of a rename. Returns 0 or an errno value. */
static int create_stamp(const char *path, kiln_span content)
{
    FILE *file = fopen(path, "wbx");
    if (!file) {
        remove(path);
        int failure = kiln_os_make_folders_for(path);
        file = failure ? NULL : fopen(path, "wbx");
        if (!file) {
            return failure ? failure : errno;
        }
    }
    bool is_whole = fwrite(content.data, 1, content.size, file) == content.size;
    return fclose(file) == 0 && is_whole ? 0 : errno;
}

/* Among the inputs, only a stamp tells an earlier output from a source or a texture. An empty one
 * keeps the claim through a failure or a kill. */
bool claim_output(const batch *self, const task *item)
{
    path_text output = path_below(self, "", item, "");
    path_text stamp = stamp_path(self, item);
    bool is_in_place = kiln_os_same_file(folder_of(output.text).text, folder_of(item->input).text);
    if (is_in_place && !self->given->force && kiln_os_is_file(output.text) &&
        !kiln_os_is_file(stamp.text)) {
        return false;
    }
    remove(stamp.text);
    if (is_in_place) {
        create_stamp(stamp.text, kiln_span_of(""));
    }
    return true;
}

static void put_entry(kiln_buffer *stamp, const char *state, const char *path)
{
    kiln_put_bytes(stamp, state, strlen(state) + 1);
    kiln_put_bytes(stamp, path, strlen(path) + 1);
}

bool write_stamp(const batch *self, const task *item, job *done, int64_t started)
{
    const kiln_scene *scene = done->inputs.scenes[0];
    kiln_buffer stamp = {.arena = &done->ctx.scratch};
    state_text output = describe_output(self, item);
    kiln_put_bytes(&stamp, self->signature.data, self->signature.size);
    put_entry(&stamp, output.text, item->name);
    for (uint32_t i = 0; i < scene->file_count; i++) {
        const kiln_file_use *file = &scene->files[i];
        kiln_os_state state = kiln_os_state_of(file->path);
        if (state.modified > started && state.modified <= kiln_os_clock()) {
            return true; /* saved during the work, so the output may be stale already */
        }
        put_entry(&stamp, file->found ? describe(state).text : MISSING, file->path);
    }
    kiln_put_bytes(&stamp, END, sizeof END);
    path_text path = stamp_path(self, item);
    int failure = stamp.failed ? ENOMEM : create_stamp(path.text, kiln_buffer_span(&stamp));
    return !failure || kiln_fail_io(&done->ctx, path.text, "write", failure);
}
