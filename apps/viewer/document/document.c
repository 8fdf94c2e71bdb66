#include "document/document.h"

#include <stdlib.h>

static const char EMPTY_SCENE[] = "meshkiln: 1\nentities:\n";

/* Applying a change swaps `other` with `size` bytes at `offset`, so the same code undoes and
 * redoes. */
typedef struct change {
    struct change *previous;
    size_t offset, size;
    kiln_span other;
    yaml_path selections[2]; /* before and after */
    uint32_t group;
} change;

bool set_owned_text(kiln_span *owned, kiln_span text)
{
    char *copy = malloc(text.size + 1);
    if (!copy) {
        return false;
    }
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    free((void *)owned->data);
    *owned = (kiln_span){copy, text.size};
    return true;
}

static void free_changes(change **list)
{
    while (*list) {
        change *gone = *list;
        *list = gone->previous;
        free((void *)gone->other.data);
        free(gone);
    }
}

bool reset_document(document *self, kiln_span text)
{
    kiln_span copy = {0};
    if (!set_owned_text(&copy, text) || !set_owned_text(&self->saved, text)) {
        free((void *)copy.data);
        return false;
    }
    free((void *)self->text.data);
    self->text = copy;
    free_changes(&self->last_done);
    free_changes(&self->last_undone);
    return true;
}

bool start_document(document *self, const char *path)
{
    *self = (document){.path = path ? strdup(path) : NULL};
    if ((path && !self->path) || !reset_document(self, kiln_span_of(EMPTY_SCENE))) {
        close_document(self);
        return false;
    }
    return true;
}

void close_document(document *self)
{
    free_changes(&self->last_done);
    free_changes(&self->last_undone);
    free(self->path);
    free((void *)self->text.data);
    free((void *)self->saved.data);
    free((void *)self->read.data);
    free((void *)self->read_bytes.data);
    free((void *)self->conflict.data);
    *self = (document){0};
}

const char *document_name(const document *self)
{
    return self->path ? self->path : "Untitled";
}

bool has_unsaved_changes(const document *self)
{
    return !kiln_span_equal(self->text, self->saved);
}

static bool swap_text(document *self, change *step)
{
    const kiln_span old = self->text;
    const size_t tail = old.size - step->offset - step->size;
    const size_t size = step->offset + step->other.size + tail;
    char *text = malloc(size + 1);
    if (!text) {
        return false;
    }
    memcpy(text, old.data, step->offset);
    memcpy(text + step->offset, step->other.data, step->other.size);
    memcpy(text + size - tail, old.data + old.size - tail, tail + 1);
    const size_t inserted = step->other.size;
    if (!set_owned_text(&step->other, (kiln_span){old.data + step->offset, step->size})) {
        free(text);
        return false;
    }
    step->size = inserted;
    self->text = (kiln_span){text, size};
    free((void *)old.data);
    return true;
}

bool change_document(document *self, kiln_span text, change_info info)
{
    const kiln_span old = self->text;
    if (kiln_span_equal(old, text)) {
        return true;
    }
    size_t limit = old.size < text.size ? old.size : text.size;
    size_t head = 0;
    size_t tail = 0;
    while (head < limit && old.data[head] == text.data[head]) {
        head++;
    }
    while (head + tail < limit &&
           old.data[old.size - 1 - tail] == text.data[text.size - 1 - tail]) {
        tail++;
    }
    change *step = malloc(sizeof *step);
    if (!step) {
        return false;
    }
    *step = (change){.offset = head,
                     .size = old.size - head - tail,
                     .selections = {*info.selection_before, *info.selection_after},
                     .group = info.group};
    if (!set_owned_text(&step->other, (kiln_span){text.data + head, text.size - head - tail}) ||
        !swap_text(self, step)) {
        free_changes(&step);
        return false;
    }
    step->previous = self->last_done;
    self->last_done = step;
    free_changes(&self->last_undone);
    return true;
}

static bool move_changes(document *self, change **from, change **to, size_t side,
                         yaml_path *selection)
{
    bool has_moved = false;
    while (*from && (!has_moved || ((*to)->group && (*from)->group == (*to)->group))) {
        change *step = *from;
        if (!swap_text(self, step)) {
            break;
        }
        *selection = step->selections[side];
        *from = step->previous;
        step->previous = *to;
        *to = step;
        has_moved = true;
    }
    return has_moved;
}

bool undo_change(document *self, yaml_path *selection)
{
    return move_changes(self, &self->last_done, &self->last_undone, 0, selection);
}

bool redo_change(document *self, yaml_path *selection)
{
    return move_changes(self, &self->last_undone, &self->last_done, 1, selection);
}
