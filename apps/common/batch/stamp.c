/* Each output has a stamp of its own, so that shards share no file and a kill loses one result at
 * most. A stamp is the signature, then entries for the output, the input, every other file that was
 * read or missed, and every companion. An entry is a state and a path, each ending in NUL. A last
 * word tells a whole stamp from one that was cut short. */
#include "base/buffer.h"
#include "base/input.h"
#include "base/os/os.h"
#include "common/batch/batch.h"

#include <errno.h>
#include <inttypes.h>

static const char MISSING[] = "missing";
static const char COMPANION[] = "companion";
static const char END[] = "end 2";
static const char FIRST_RELEASE_END[] = "end";

typedef struct state_text {
    char text[48];
} state_text;

static path_text stamp_path(const batch *self, const task *item)
{
    return record_path(self, item->name, ".stamp");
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
        (kiln_os_state){.size = kiln_os_state_of(output_path(self, item->name).text).size});
}

/* Searches again, since a texture may turn up in any of the folders that a load would try. */
static bool is_still_missing(batch *self, const task *item, kiln_span path)
{
    kiln_span folder = kiln_path_folder(kiln_span_of(item->input));
    return path.size >= folder.size && memcmp(path.data, folder.data, folder.size) == 0 &&
           !kiln_can_find_file(item->input, path.data + folder.size, &self->passed->load);
}

static bool entry_matches(batch *self, const task *item, kiln_span state, kiln_span path)
{
    if (kiln_span_is(state, MISSING)) {
        return is_still_missing(self, item, path);
    }
    if (kiln_span_is(state, COMPANION)) {
        return kiln_os_is_file(output_path(self, path.data).text);
    }
    return kiln_span_is(state, describe(kiln_os_state_of(path.data)).text);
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
        if (kiln_span_is(state, END) || kiln_span_is(state, FIRST_RELEASE_END)) {
            return !is_input;
        }
        kiln_span path = kiln_take_until(&stamp, '\0');
        same = path.size &&
               (!is_input || kiln_span_is(path, item->input) ||
                kiln_os_same_file(path.data, item->input)) &&
               entry_matches(self, item, state, path);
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

stamp_version read_stamp_version(const batch *self, const task *item)
{
    char ending[sizeof FIRST_RELEASE_END] = "";
    kiln_os_input file;
    if (kiln_os_open(stamp_path(self, item).text, true, &file)) {
        return NO_STAMP;
    }
    bool is_first_release = fseek(file.stream, -(long)sizeof ending, SEEK_END) == 0 &&
                            fread(ending, sizeof ending, 1, file.stream) == 1 &&
                            memcmp(ending, FIRST_RELEASE_END, sizeof ending) == 0;
    fclose(file.stream);

    /* That release also left empty stamps, after a failure. */
    return is_first_release || !file.size ? STAMP_WITHOUT_COMPANIONS : STAMP_WITH_COMPANIONS;
}

/* Written in place, which takes half the system calls of a rename. */
int create_record(const char *path, kiln_span content)
{
    FILE *file = NULL;
    int failure = kiln_os_create(path, true, &file);
    if (failure == ENOENT) {
        failure = kiln_os_make_folders_for(path);
        failure = failure ? failure : kiln_os_create(path, true, &file);
    }
    if (failure) {
        return failure;
    }
    bool is_whole = fwrite(content.data, 1, content.size, file) == content.size;
    failure = fclose(file) == 0 && is_whole ? 0 : errno;
    if (failure) {
        kiln_os_remove(path);
    }
    return failure;
}

static int replace_record(const char *path, kiln_span content)
{
    int failure = create_record(path, content);
    if (failure == EEXIST) {
        kiln_os_remove(path);
        failure = create_record(path, content);
    }
    return failure;
}

void invalidate_stamp(const batch *self, const task *item, stamp_version version)
{
    replace_record(stamp_path(self, item).text,
                   kiln_span_of(version == STAMP_WITHOUT_COMPANIONS ? "" : "unfinished"));
}

static void put_entry(kiln_buffer *stamp, const char *state, const char *path)
{
    kiln_put_bytes(stamp, state, strlen(state) + 1);
    kiln_put_bytes(stamp, path, strlen(path) + 1);
}

/* Returns false if the file was saved during the work, so that the output may be stale already. */
static bool put_input(kiln_buffer *stamp, const char *path, bool was_found, int64_t started)
{
    kiln_os_state state = kiln_os_state_of(path);
    put_entry(stamp, was_found ? describe(state).text : MISSING, path);
    return state.modified <= started || state.modified > kiln_os_clock();
}

bool write_stamp(const claims *written, job *done, int64_t started)
{
    const batch *self = written->batch;
    const task *item = written->item;
    const kiln_scene *scene = done->inputs.scenes[0];
    kiln_buffer stamp = {.arena = &done->ctx.scratch};
    state_text output = describe_output(self, item);
    kiln_put_bytes(&stamp, self->signature.data, self->signature.size);
    put_entry(&stamp, output.text, item->name);
    bool is_current = true;
    for (uint32_t i = 0; scene && i < scene->file_count; i++) {
        is_current &= put_input(&stamp, scene->files[i].path, scene->files[i].found, started);
    }
    for (size_t i = 0; i < done->other_files.count; i++) {
        is_current &= put_input(&stamp, done->other_files.items[i], true, started);
    }
    if (!is_current) {
        invalidate_stamp(self, item, STAMP_WITH_COMPANIONS);
        return true;
    }
    for (kiln_span rest = kiln_buffer_span(&written->names); rest.size;) {
        put_entry(&stamp, COMPANION, kiln_take_until(&rest, '\0').data);
    }
    stamp.failed |= written->names.failed;
    kiln_put_bytes(&stamp, END, sizeof END);
    path_text path = stamp_path(self, item);
    int failure = stamp.failed ? ENOMEM : replace_record(path.text, kiln_buffer_span(&stamp));
    return !failure || kiln_fail_io(&done->ctx, path.text, "write", failure);
}
