/* What a worker must be told where it cannot be forked. It could not find the inputs again itself:
 * a list may have come from standard input, and the folders may have changed. */
#include "common/batch/batch.h"

void put_tasks(batch *self, size_t count)
{
    kiln_put_bytes(&self->setup, &count, sizeof count);
    for (const task *item = self->tasks.items; count--; item++) {
        kiln_put_bytes(&self->setup, &item->generation, sizeof item->generation);
        kiln_put_bytes(&self->setup, item->input, strlen(item->input) + 1);
        kiln_put_bytes(&self->setup, item->name, strlen(item->name) + 1);
    }
}

bool finish_setup(batch *self, size_t pending_count)
{
    put_tasks(self, pending_count);
    kiln_put_bytes(&self->setup, &self->threads, sizeof self->threads);
    return !self->setup.failed;
}

static void take_bytes(kiln_span *rest, void *out, size_t size)
{
    memcpy(out, rest->data, size);
    *rest = kiln_span_from(*rest, size);
}

static bool take_tasks(batch *self, kiln_span *rest)
{
    size_t count = 0;
    take_bytes(rest, &count, sizeof count);
    self->tasks.count = 0;
    bool ok = true;
    while (ok && count--) {
        task item = {0};
        take_bytes(rest, &item.generation, sizeof item.generation);
        item.input = kiln_take_until(rest, '\0').data;
        item.name = kiln_take_until(rest, '\0').data;
        ok = KILN_APPEND(&self->ctx.scratch, &self->tasks, item);
    }
    return ok;
}

bool adopt_setup(void *user, const char *setup, size_t size)
{
    batch *self = user;
    kiln_span rest = {setup, size};
    if (!take_tasks(self, &rest) || !index_stems(self) || !take_tasks(self, &rest)) {
        return false;
    }
    take_bytes(&rest, &self->threads, sizeof self->threads);
    return true;
}
