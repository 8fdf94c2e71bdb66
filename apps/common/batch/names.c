/* Naming a batch's outputs. Every shard sees the whole list, so all of them agree on the names. */
#include "base/os/conventions.h"
#include "base/os/os.h"
#include "common/batch/batch.h"

#include <stdlib.h>

/* Bounds the search for repeats among inputs of one name, which fail anyway if they are many. */
enum { MAX_COMPARED = 16 };

/* The extensions that batch has picked up, by release. When inputs share a name, an older format
 * keeps it, so that a new format never renames the outputs of an existing batch. A release that
 * adds formats adds a row; until then they rank last. */
static const char *const GENERATIONS[] = {
    "obj dae zae kmz fbx md5mesh md5anim glb gltf yml yaml",
    "bvh vrm stl ply usd usda usdc usdz",
};

/* A file with an unknown extension can only have been named by the user, as it always could be. */
static uint32_t generation_of(const char *input)
{
    kiln_span extension = kiln_path_extension(kiln_span_of(input));
    for (uint32_t i = 0; i < KILN_COUNT_OF(GENERATIONS); i++) {
        if (kiln_is_among(extension, GENERATIONS[i])) {
            return i;
        }
    }
    const kiln_format_info *info = kiln_get_format_info(kiln_format_from_path(input));
    return info && info->readable ? KILN_COUNT_OF(GENERATIONS) : 0;
}

static kiln_span without_extension(const char *path)
{
    return kiln_span_between(path, kiln_span_end(kiln_path_stem(kiln_span_of(path))));
}

bool add_task(batch *self, const char *input, const char *mirrored)
{
    kiln_arena *scratch = &self->ctx.scratch;
    kiln_span stem = without_extension(mirrored);
    char *name = kiln_format_text(scratch, "%.*s.%s", (int)stem.size, stem.data, self->extension);
    for (char *c = name; c && *c; c++) {
        *c = (char)(kiln_os_is_separator(*c) ? '/' : *c); /* one spelling, so that clashes show */
    }
    task item = {.input = input, .name = name, .generation = generation_of(input)};
    return name && KILN_APPEND(scratch, &self->tasks, item);
}

static path_text folder_of(const char *path)
{
    path_text out;
    kiln_span folder = kiln_path_folder(kiln_span_of(path));
    snprintf(out.text, sizeof out.text, "%.*s.", (int)folder.size, folder.data);
    return out;
}

bool is_in_place(const batch *self, const task *item)
{
    return kiln_os_same_file(folder_of(output_path(self, item->name).text).text,
                             folder_of(item->input).text);
}

static int compare_tasks(const void *a, const void *b)
{
    const task *first = a;
    const task *second = b;
    int order = kiln_os_compare_names(first->name, second->name);
    if (!order && first->generation != second->generation) {
        order = first->generation < second->generation ? -1 : 1;
    }
    return order ? order : strcmp(first->input, second->input);
}

static void sort_tasks(batch *self)
{
    qsort(self->tasks.items, self->tasks.count, sizeof(task), compare_tasks);
}

/* How many sorted tasks, from `first` on, have its output's name. */
static size_t group_size(const batch *self, size_t first)
{
    const task *items = self->tasks.items;
    size_t end = first + 1;
    while (end < self->tasks.count &&
           kiln_os_compare_names(items[end].name, items[first].name) == 0) {
        end++;
    }
    return end - first;
}

/* The input's own name, as a path below the output folder. */
static path_text mirrored_input(const task *item)
{
    path_text out;
    kiln_span folder = kiln_path_folder(kiln_span_of(item->name));
    snprintf(out.text, sizeof out.text, "%.*s%s", (int)folder.size, folder.data,
             kiln_path_file_name(kiln_span_of(item->input)).data);
    return out;
}

/* Such as cube.obj, from an earlier `batch --to obj` of cube.fbx into the same folder. */
static bool is_earlier_output(const batch *self, const task *item)
{
    return kiln_os_is_file(record_path(self, mirrored_input(item).text, ".stamp").text) &&
           is_in_place(self, item);
}

static bool is_repeated(const task *item, const task *others, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(item->input, others[i].input) == 0 ||
            kiln_os_same_file(item->input, others[i].input)) {
            return true;
        }
    }
    return false;
}

/* Drops inputs that are listed twice, and earlier outputs whose source is an input too. */
static void drop_repeated(batch *self)
{
    task *items = self->tasks.items;
    size_t kept = 0;
    for (size_t first = 0, size = 0; first < self->tasks.count; first += size) {
        size = group_size(self, first);
        bool has_source = false;
        for (size_t i = first; size > 1 && !has_source && i < first + size; i++) {
            has_source = !is_earlier_output(self, &items[i]);
        }
        for (size_t i = first, group = kept; i < first + size; i++) {
            size_t compared = kept - group < MAX_COMPARED ? kept - group : MAX_COMPARED;
            if (!is_repeated(&items[i], items + kept - compared, compared) &&
                !(has_source && is_earlier_output(self, &items[i]))) {
                items[kept++] = items[i];
            }
        }
    }
    self->tasks.count = kept;
}

/* Such as the user's own cube.glb beside cube.stl, in a folder that is converted in place. */
static bool would_replace_source(const batch *self, const task *item)
{
    path_text output = output_path(self, item->name);
    return kiln_os_is_file(output.text) &&
           !kiln_os_is_file(record_path(self, item->name, ".stamp").text) &&
           is_in_place(self, item) && !kiln_os_same_file(output.text, item->input);
}

/* Gives cube.fbx and cube.obj the outputs cube.fbx.glb and cube.obj.glb. */
static bool add_source_extensions(batch *self)
{
    for (size_t first = 0, size = 0; first < self->tasks.count; first += size) {
        size = group_size(self, first);
        task *group = self->tasks.items + first;
        bool keeps_name = size == 1 || group[0].generation < group[1].generation;
        if (keeps_name && group[0].generation > 0) {
            keeps_name = !would_replace_source(self, group);
        } else if (!keeps_name && kiln_os_is_file(record_path(self, group->name, ".stamp").text) &&
                   kiln_os_is_file(output_path(self, group->name).text)) {
            print_line(
                "%s%s: warning: is no longer updated, since several inputs now have its name",
                self->folder, group->name);
        }
        for (task *item = group + keeps_name; item < group + size; item++) {
            if (item->error) {
                continue;
            }
            item->name = kiln_format_text(&self->ctx.scratch, "%s.%s", mirrored_input(item).text,
                                          self->extension);
            if (!item->name) {
                return false;
            }
        }
    }
    return true;
}

/* Inputs from different folders can have the same whole name. Choosing one would be arbitrary. */
static bool fail_remaining_clashes(batch *self)
{
    for (size_t first = 0, size = 0; first < self->tasks.count; first += size) {
        size = group_size(self, first);
        task *group = self->tasks.items + first;
        bool first_wins = size == 1 || group[0].generation < group[1].generation;
        for (task *item = group + first_wins; item < group + size; item++) {
            if (item->error) {
                continue;
            }
            item->error = kiln_format_text(
                &self->ctx.scratch,
                "%s: would be written to %s%s, as would %s; give their common folder, or list them "
                "with --files-from",
                item->input, self->folder, item->name, group[item == group].input);
            if (!item->error) {
                return false;
            }
        }
    }
    return true;
}

bool index_stems(batch *self)
{
    kiln_arena *scratch = &self->ctx.scratch;
    for (size_t i = 0; i < self->tasks.count; i++) {
        const task *item = &self->tasks.items[i];
        const char *stem = kiln_span_copy_lower(scratch, without_extension(item->name));
        uint32_t *oldest = stem ? kiln_table_at(scratch, &self->stems, kiln_span_of(stem)) : NULL;
        if (!oldest) {
            return false;
        }
        *oldest = item->generation < *oldest ? item->generation : *oldest;
    }
    return true;
}

bool assign_outputs(batch *self)
{
    if (!self->tasks.count) {
        return true;
    }
    sort_tasks(self);
    drop_repeated(self);
    if (!add_source_extensions(self)) {
        return false;
    }
    sort_tasks(self);
    drop_repeated(self); /* an earlier cube.fbx.glb now has the same output as cube.fbx */
    if (!fail_remaining_clashes(self) || !index_stems(self)) {
        return false;
    }
    put_tasks(self, self->tasks.count);
    const uint32_t *shard = self->given->shard;
    size_t kept = 0;
    for (size_t i = shard[0] - 1; i < self->tasks.count; i += shard[1]) {
        self->tasks.items[kept++] = self->tasks.items[i];
    }
    self->tasks.count = kept;
    return true;
}
