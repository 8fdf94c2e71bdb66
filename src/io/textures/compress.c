/* Shrinking and re-encoding all of a scene's textures, in parallel. */
#include "base/os/os.h"
#include "base/table.h"
#include "image/recode.h"
#include "io/derived_image.h"
#include "scene/material.h"
#include "scene/material_table.h"
#include "scene/references.h"
#include "scene/store.h"
#include "scene/validate.h"

#include <stdlib.h>

typedef struct image_task {
    kiln_derivation derivation;
    kiln_image_use use;
    kiln_context ctx;  /* its own, for its thread; holds the result */
    kiln_image result; /* has no data if the source stays */
    bool ok;
    uint32_t image; /* the index that the result gets */
} image_task;

typedef struct compression {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_texture_opts opts;
    KILN_LIST(image_task) tasks;
    kiln_table task_indices; /* by derivation */
    image_task **order;      /* the largest first, so that no thread is left alone with it */
} compression;

enum { COLOR_BITS = 7, ALL_BITS = 15 };

static uint32_t channels_read(const kiln_material *material, uint32_t slot)
{
    kiln_channel channel = kiln_texture_slots[slot].gltf_channel;
    if (slot == KILN_MAP_BASE_COLOR) {
        return material->alpha_mode == KILN_ALPHA_OPAQUE ? COLOR_BITS : ALL_BITS;
    }
    uint32_t bits = channel ? 1U << (channel - KILN_CHANNEL_RED) : COLOR_BITS;
    if (slot == KILN_MAP_ROUGHNESS &&
        (material->metallic > 0 || material->maps[KILN_MAP_METALLIC].image != KILN_NONE)) {
        bits |= 1U << (KILN_CHANNEL_BLUE - KILN_CHANNEL_RED);
    }
    return bits;
}

static void add_use(const compression *self, const kiln_material *material, uint32_t slot,
                    kiln_image_use *use)
{
    const kiln_texture_slot *row = &kiln_texture_slots[slot];
    const kiln_texture *texture = kiln_texture_of(material, slot);
    bool is_normal = strstr(row->name, "normal") != NULL;
    bool is_blended = slot == KILN_MAP_BASE_COLOR && material->alpha_mode != KILN_ALPHA_OPAQUE;
    use->channels |= self->opts.for_gltf ? channels_read(material, slot) : ALL_BITS;
    use->is_color |= row->is_srgb;
    use->is_normal |= is_normal;
    use->is_data |= !row->is_srgb && !is_normal && slot != KILN_MAP_OPACITY;
    use->needs_hidden_color |= !is_blended && slot != KILN_MAP_OPACITY;
    use->is_pixelated |= texture->pixelated;
}

static void plan_slot(compression *self, const kiln_material *material, uint32_t slot,
                      kiln_texture *texture, kiln_derivation *derivation)
{
    if (self->opts.for_gltf) {
        kiln_plan_gltf_slot(self->ctx, self->scene, material, slot, texture, derivation);
        return;
    }
    *texture = *kiln_texture_of(material, slot);
    bool is_found = texture->image != KILN_NONE && self->scene->images[texture->image].data;
    *derivation = (kiln_derivation){.image = is_found ? texture->image : KILN_NONE};
}

typedef struct planned_slot {
    uint32_t material;
    uint32_t slot;
    uint32_t task;
    kiln_texture texture;
} planned_slot;

typedef KILN_LIST(planned_slot) slot_list;

static bool plan_material(compression *self, uint32_t index, slot_list *derived,
                          uint32_t *slot_uses)
{
    kiln_arena *scratch = &self->ctx->scratch;
    const kiln_material *material = &self->scene->materials[index];
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        planned_slot plan = {.material = index, .slot = slot};
        kiln_derivation derivation;
        uint32_t own = kiln_texture_of(material, slot)->image;
        if (own != KILN_NONE) {
            slot_uses[own]++;
        }
        plan_slot(self, material, slot, &plan.texture, &derivation);
        if (derivation.image == KILN_NONE) {
            continue;
        }
        uint32_t *task = kiln_table_at_copy(scratch, &self->task_indices, KILN_KEY_OF(derivation));
        if (task && *task == KILN_NONE &&
            KILN_APPEND(scratch, &self->tasks, (image_task){.derivation = derivation})) {
            *task = (uint32_t)self->tasks.count - 1;
        }
        if (!task || *task == KILN_NONE) {
            return false;
        }
        plan.task = *task;
        add_use(self, material, slot, &self->tasks.items[*task].use);
        if (derivation.kind != KILN_DERIVATION_UNCHANGED && !KILN_APPEND(scratch, derived, plan)) {
            return false;
        }
    }
    return true;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the visitor's type */
static void subtract_use(void *user, kiln_element_kind target, uint32_t *index)
{
    if (target == KILN_ELEMENT_IMAGE) {
        ((uint32_t *)user)[*index]--;
    }
}

static bool plan_tasks(compression *self, slot_list *derived)
{
    kiln_scene *scene = self->scene;
    uint32_t *slot_uses =
        kiln_alloc_zeroed(&self->ctx->scratch, (size_t)scene->image_count + 1, sizeof *slot_uses);
    if (!slot_uses) {
        return false;
    }
    for (uint32_t i = 0; i < scene->material_count; i++) {
        if (!plan_material(self, i, derived, slot_uses)) {
            return false;
        }
    }
    /* An extension that we only carry through may read any channel of an image that it names. */
    kiln_visit_scene(scene, &(kiln_visitor){.visit = subtract_use, .user = slot_uses});
    for (size_t i = 0; i < self->tasks.count; i++) {
        image_task *task = &self->tasks.items[i];
        if (task->derivation.kind == KILN_DERIVATION_UNCHANGED &&
            slot_uses[task->derivation.image]) {
            task->use.channels = ALL_BITS;
            task->use.needs_hidden_color = true;
        }
    }
    return true;
}

static bool recode(const compression *self, image_task *task)
{
    const kiln_image *source = &self->scene->images[task->derivation.image];
    kiln_pixels pixels;
    bool is_unchanged = false;
    if (!kiln_derive_image(&task->ctx, self->scene, &task->derivation, &pixels, &is_unchanged)) {
        return false;
    }
    if (is_unchanged) {
        return kiln_recode_image(&task->ctx, source, task->use, &self->opts, &task->result);
    }
    return !pixels.rgba ||
           kiln_recode_pixels(&task->ctx, source, &pixels, task->use, &self->opts, &task->result);
}

static void run_task(void *shared, size_t index)
{
    const compression *self = shared;
    image_task *task = self->order[index];
    task->ok = recode(self, task);
}

static int compare_sizes(const void *a, const void *b)
{
    size_t first = (*(image_task *const *)a)->result.size;
    size_t second = (*(image_task *const *)b)->result.size;
    return (first < second) - (first > second);
}

static void start_task(const compression *self, image_task *task)
{
    kiln_context_start(&task->ctx, self->ctx->name, self->ctx->limits, self->ctx->scratch.budget);
    task->ctx.stored_image_bytes = self->ctx->stored_image_bytes;
}

/* A task that ran out of memory may succeed once it has the whole limit to itself. */
static bool collect_task(compression *self, image_task *task)
{
    if (!task->ok && !task->ctx.error.status) {
        kiln_arena_free(&task->ctx.scratch);
        start_task(self, task);
        task->ok = recode(self, task);
    }
    if (!task->ok) {
        self->ctx->error = task->ctx.error;
        return false;
    }
    for (size_t i = 0; i < task->ctx.warnings.count; i++) {
        const kiln_noted_warning *noted = &task->ctx.warnings.items[i];
        kiln_warn_about(self->ctx, noted->warning.kind, kiln_in_file(self->ctx->name),
                        noted->format, noted->warning.count, "%s", noted->warning.text);
    }
    return true;
}

static bool run_tasks(compression *self)
{
    size_t count = self->tasks.count;
    for (uint32_t i = 0; i < self->scene->image_count; i++) {
        self->ctx->stored_image_bytes += self->scene->images[i].size;
    }
    self->order = kiln_alloc(&self->ctx->scratch, count + 1, sizeof(image_task *));
    if (!self->order) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        image_task *task = &self->tasks.items[i];
        start_task(self, task);
        task->result.size = self->scene->images[task->derivation.image].size; /* only to sort by */
        self->order[i] = task;
    }
    qsort((void *)self->order, count, sizeof(image_task *), compare_sizes);
    bool ok = kiln_run_tasks(self->ctx, "compressing textures", count, run_task, self);
    for (size_t i = 0; ok && i < count; i++) {
        ok = collect_task(self, &self->tasks.items[i]);
    }
    return ok;
}

static bool store_result(compression *self, image_task *task)
{
    kiln_scene *scene = self->scene;
    const kiln_image *result = &task->result;
    task->image = task->derivation.image;
    if (!result->data) {
        return true;
    }
    kiln_span stem = kiln_path_stem(kiln_span_of(scene->images[task->image].name));
    const char *name = kiln_format_text(kiln_scene_arena(scene), "%.*s.%s", (int)stem.size,
                                        stem.data, kiln_image_extension(result->format));
    if (name && task->derivation.kind != KILN_DERIVATION_UNCHANGED) {
        task->image = kiln_add_image(scene, name, result->data, result->size);
        return task->image != KILN_NONE;
    }
    const uint8_t *data = kiln_duplicate(kiln_scene_arena(scene), result->data, result->size, 1);
    if (!name || !data) {
        return false;
    }
    kiln_image *image = &scene->images[task->image];
    *image = (kiln_image){name, result->format, result->width,  result->height,
                          data, result->size,   image->metadata};
    return true;
}

/* Points the material at a packed image, in such a way that packing it again changes nothing. */
static void use_derived(kiln_material *material, uint32_t slot, kiln_texture texture)
{
    texture.inverted = false;
    texture.channel = kiln_texture_slots[slot].gltf_channel;
    *kiln_texture_in(material, slot) = texture;
    if (slot == KILN_MAP_ROUGHNESS) {
        texture.channel = KILN_CHANNEL_BLUE;
        material->maps[KILN_MAP_METALLIC] = texture;
    } else if (slot == KILN_MAP_NORMAL || slot == KILN_MAP_BASE_COLOR) {
        material->maps[slot == KILN_MAP_NORMAL ? KILN_MAP_BUMP : KILN_MAP_OPACITY] =
            kiln_texture_default();
    }
}

static bool store_results(compression *self, const slot_list *derived)
{
    kiln_scene *scene = self->scene;
    uint32_t old_count = scene->image_count;
    const bool *was_used = kiln_find_used(&self->ctx->scratch, scene, KILN_ELEMENT_IMAGE);
    bool ok = was_used != NULL;
    for (size_t i = 0; ok && i < self->tasks.count; i++) {
        ok = store_result(self, &self->tasks.items[i]);
    }
    for (size_t i = 0; ok && i < derived->count; i++) {
        planned_slot plan = derived->items[i];
        plan.texture.image = self->tasks.items[plan.task].image;
        if (plan.texture.image >= old_count) {
            use_derived(&scene->materials[plan.material], plan.slot, plan.texture);
        }
    }
    bool *kept = ok ? kiln_find_used(&self->ctx->scratch, scene, KILN_ELEMENT_IMAGE) : NULL;
    for (uint32_t i = 0; kept && i < old_count; i++) {
        kept[i] |= !was_used[i];
    }
    return kept && kiln_compact(self->ctx, scene, KILN_ELEMENT_IMAGE, kept);
}

static bool compress(compression *self)
{
    kiln_context *ctx = self->ctx;
    kiln_image_format format = self->opts.format;
    if (self->opts.quality > 100 || self->opts.data_quality > 100 ||
        (format && format != KILN_IMAGE_PNG && format != KILN_IMAGE_JPEG &&
         format != KILN_IMAGE_WEBP)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "textures can be PNG, JPEG or WebP, with a quality of at most 100");
    }
    slot_list derived = {0};
    if (!kiln_check_scene(ctx, self->scene, KILN_ERROR_INVALID) || !plan_tasks(self, &derived) ||
        !run_tasks(self)) {
        return false;
    }
    return store_results(self, &derived) && kiln_keep_warnings(self->scene, ctx);
}

bool kiln_compress_textures(kiln_scene *scene, const kiln_texture_opts *opts, kiln_error *err)
{
    kiln_context ctx;
    compression self = {.ctx = &ctx, .scene = scene, .opts = opts ? *opts : (kiln_texture_opts){0}};
    kiln_context_start_for(&ctx, self.opts.name ? self.opts.name : "<scene>", scene);
    ctx.jobs = self.opts.jobs ? self.opts.jobs : kiln_os_core_count();
    bool ok = compress(&self);
    for (size_t i = 0; self.order && i < self.tasks.count; i++) {
        kiln_arena_free(&self.tasks.items[i].ctx.scratch);
    }
    return kiln_context_finish(&ctx, ok, err);
}
