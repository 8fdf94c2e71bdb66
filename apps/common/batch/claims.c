/* Which output may write which file. A companion's claim is a file in .meshkiln that names its
 * output. It is created exclusively, so it holds across shards and across runs. */
#include "base/os/os.h"
#include "base/output.h"
#include "common/batch/batch.h"

#include <errno.h>

#define ADVICE "choose another folder with -o, or replace it with --force"

/* The texture "old_wood" of chair and the texture "wood" of chair_old both want chair_old_wood.png.
 * It goes to the older format, then to the longer stem, so that the order of work does not matter.
 */
static bool belongs_to_another_stem(const claims *self, path_text name)
{
    const task *item = self->item;
    size_t own_size =
        (size_t)(kiln_span_end(kiln_path_stem(kiln_span_of(item->name))) - item->name);
    size_t folder_size = kiln_path_folder(kiln_span_of(item->name)).size;
    if (name.text[own_size] != '_') {
        return false;
    }
    for (size_t i = 0; name.text[i]; i++) {
        name.text[i] = kiln_lower(name.text[i]);
        if (name.text[i] == '_' && i > folder_size && i != own_size) {
            uint32_t generation = kiln_table_get(&self->batch->stems, (kiln_span){name.text, i});
            if (generation < item->generation || (generation == item->generation && i > own_size)) {
                return true;
            }
        }
    }
    return false;
}

/* Returns false if there is no claim. */
static bool read_owner(const char *claim_path, path_text *owner)
{
    kiln_os_input file;
    if (kiln_os_open(claim_path, true, &file)) {
        return false;
    }
    owner->text[fread(owner->text, 1, sizeof owner->text - 1, file.stream)] = '\0';
    fclose(file.stream);
    return true;
}

static kiln_claim take_name(const claims *self, kiln_context *ctx, const char *name)
{
    path_text claim_path = record_path(self->batch, name, ".claim");
    path_text path = output_path(self->batch, name);
    path_text owner;
    bool exists = kiln_os_is_file(path.text);
    if (read_owner(claim_path.text, &owner)) {
        return strcmp(owner.text, self->item->name) == 0 ? KILN_CLAIM_GRANTED : KILN_CLAIM_TAKEN;
    }
    if (exists && kiln_os_is_file(record_path(self->batch, name, ".stamp").text)) {
        return KILN_CLAIM_TAKEN;
    }
    if (exists && !self->adopts_files && !self->batch->given->force) {
        kiln_set_error(ctx, KILN_ERROR_IO, kiln_in_file(path.text),
                       "would be replaced, and batch did not make it; " ADVICE);
        return KILN_CLAIM_FAILED;
    }
    int failure = create_record(claim_path.text, kiln_span_of(self->item->name));
    if (failure && failure != EEXIST) {
        kiln_fail_io(ctx, claim_path.text, "write", failure);
        return KILN_CLAIM_FAILED;
    }
    return failure ? KILN_CLAIM_TAKEN : KILN_CLAIM_GRANTED;
}

static bool is_last_name(const kiln_buffer *names, const char *name)
{
    size_t size = strlen(name) + 1;
    size_t count = names->bytes.count;
    return count >= size && memcmp(names->bytes.items + count - size, name, size) == 0 &&
           (count == size || !names->bytes.items[count - size - 1]);
}

static kiln_claim claim(void *user, kiln_context *ctx, const char *file_name, bool is_first_choice)
{
    claims *self = user;
    path_text name;
    kiln_span folder = kiln_path_folder(kiln_span_of(self->item->name));
    snprintf(name.text, sizeof name.text, "%.*s%s", (int)folder.size, folder.data, file_name);
    if (is_last_name(&self->names, name.text)) {
        return KILN_CLAIM_GRANTED;
    }
    if (is_first_choice && belongs_to_another_stem(self, name)) {
        return KILN_CLAIM_TAKEN;
    }
    kiln_claim result = take_name(self, ctx, name.text);
    if (result == KILN_CLAIM_GRANTED) {
        kiln_put_bytes(&self->names, name.text, strlen(name.text) + 1);
    }
    return result;
}

/* Among the inputs, only a stamp tells an earlier output from a source or a texture. */
static bool may_replace(const claims *self, bool in_place, stamp_version version)
{
    path_text output = output_path(self->batch, self->item->name);
    path_text owner;
    if (self->batch->given->force || version != NO_STAMP || !kiln_os_is_file(output.text)) {
        return true;
    }
    if (read_owner(record_path(self->batch, self->item->name, ".claim").text, &owner)) {
        print_line("%s: belongs to %s; " ADVICE, output.text, owner.text);
        return false;
    }
    if (in_place) {
        print_line("%s: is beside its input, and batch did not make it; " ADVICE, output.text);
    }
    return !in_place;
}

bool begin_claims(claims *self)
{
    static kiln_output_guard guard;
    bool in_place = is_in_place(self->batch, self->item);
    stamp_version version = read_stamp_version(self->batch, self->item);
    if (!may_replace(self, in_place, version)) {
        return false;
    }
    self->adopts_files = version == STAMP_WITHOUT_COMPANIONS;
    if (in_place || version != NO_STAMP) {
        invalidate_stamp(self->batch, self->item, version);
    }
    guard = (kiln_output_guard){claim, self};
    kiln_output_set_guard(&guard);
    return true;
}

void end_claims(void)
{
    kiln_output_set_guard(NULL);
}
