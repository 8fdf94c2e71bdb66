/* Decoding the images that a scene shows, on several threads and without OpenGL. */
#include "image/maps.h"
#include "render/renderer.h"
#include "scene/material.h"
#include "scene/material_table.h"

#include <stdlib.h>

/* For a window, whose camera may go anywhere. */
static const double DEFAULT_TEXEL_BUDGET = 128 << 20;

enum { MIN_REDUCED_SIDE = 64 };

bool *kiln_render_used_materials(kiln_arena *arena, const kiln_scene *scene)
{
    bool *is_used = kiln_alloc_zeroed(arena, scene->material_count + (size_t)1, sizeof *is_used);
    bool *is_seen = kiln_alloc_zeroed(arena, scene->mesh_count, sizeof *is_seen);
    if (!is_used || !is_seen) {
        return NULL;
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const uint32_t m = scene->nodes[n].mesh;
        if (m == KILN_NONE || is_seen[m]) {
            continue;
        }
        is_seen[m] = true;
        for (uint32_t i = 0; i < scene->meshes[m].primitive_count; i++) {
            is_used[kiln_render_material_of(scene, &scene->meshes[m].primitives[i])] = true;
        }
    }
    return is_used;
}

render_use kiln_render_use_of_slot(const kiln_scene *scene, const kiln_material *material,
                                   uint32_t slot)
{
    const kiln_texture *map = kiln_texture_of(material, slot);
    if (map->image == KILN_NONE || (material->unlit && slot > KILN_MAP_OPACITY)) {
        return UNUSED;
    }
    if (slot == KILN_MAP_OPACITY && !map->channel &&
        map->image == material->maps[KILN_MAP_BASE_COLOR].image) {
        return UNUSED; /* the base colour's own alpha */
    }
    if (slot == KILN_MAP_NORMAL) {
        return kiln_has_image(scene, material, KILN_MAP_NORMAL) ? AS_DATA : UNUSED;
    }
    if (slot == KILN_MAP_BUMP) {
        return kiln_has_image(scene, material, KILN_MAP_NORMAL) ? UNUSED : AS_BUMP;
    }
    return kiln_texture_slots[slot].is_srgb ? AS_COLOR : AS_DATA;
}

render_use kiln_render_use_in_shader(const kiln_shader *shader, const kiln_image *image)
{
    return shader->quirks.raw_sampling && !strstr(image->name, "RGBA") ? AS_OPAQUE_DATA : AS_DATA;
}

bool kiln_render_decode(kiln_context *ctx, const kiln_image *image, render_use use,
                        uint32_t max_side, render_decoded *out)
{
    uint64_t count = (uint64_t)image->width * image->height;
    if (image->format == KILN_IMAGE_MISSING) {
        return true;
    }
    if (count > RENDER_MAX_PIXELS || count > ctx->limits.pixels) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "the texture \"%.200s\" is %u by %u, which is too large to show", image->name,
                  image->width, image->height);
        return true;
    }
    if (use == AS_LIGHT) {
        return kiln_render_prefilter_panorama(ctx, image, &out->atlas);
    }
    kiln_pixels pixels = {0};
    if (!kiln_image_decode_reduced(ctx, image, max_side, use == AS_COLOR, &pixels)) {
        return false;
    }
    out->pixels = pixels;
    if (pixels.rgba && use == AS_BUMP && !kiln_looks_like_normals(&pixels)) {
        if (!kiln_pixels_create(&ctx->scratch, pixels.width, pixels.height, &out->pixels)) {
            return false;
        }
        kiln_normals_from_heights(&pixels, &out->pixels);
        kiln_pixels_release(&ctx->scratch, &pixels);
    }
    return true;
}

/* Only built-in materials' maps are reduced, since a custom shader may rely on each texel. */
static bool request(kiln_decoded_images *self, uint32_t image, render_use use, bool is_reducible)
{
    if (image == KILN_NONE || use == UNUSED) {
        return true;
    }
    uint32_t *number = &self->numbers[image][use];
    if (!*number) {
        if (!KILN_APPEND(&self->arena, &self->items,
                         (render_decoded){.image = image, .use = use, .is_reducible = true})) {
            return false;
        }
        *number = (uint32_t)self->items.count;
    }
    self->items.items[*number - 1].is_reducible &= is_reducible;
    return true;
}

static bool request_material(kiln_decoded_images *self, uint32_t index)
{
    const kiln_scene *scene = self->scene;
    const kiln_shading *shading = kiln_shading_of(scene, index);
    bool ok = true;
    for (uint32_t i = 0; ok && shading && i < shading->uniform_count; i++) {
        const kiln_shader *shader = &kiln_runtime_of(scene)->shaders.items[shading->shader];
        const uint32_t image = shading->uniforms[i].image;
        ok = image == KILN_NONE ||
             request(self, image, kiln_render_use_in_shader(shader, &scene->images[image]), false);
    }
    for (uint32_t i = 0; ok && !shading && i < kiln_texture_slot_count; i++) {
        const kiln_material *material = &scene->materials[index];
        ok = request(self, kiln_texture_of(material, i)->image,
                     kiln_render_use_of_slot(scene, material, i), true);
    }
    return ok;
}

static bool request_all(kiln_decoded_images *self)
{
    const kiln_scene *scene = self->scene;
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    const bool *is_used = kiln_render_used_materials(&self->arena, scene);
    self->numbers = kiln_alloc_zeroed(&self->arena, scene->image_count, sizeof *self->numbers);
    bool ok = is_used && self->numbers;
    if (ok && runtime && runtime->environment.sky == KILN_PANORAMA_SKY) {
        ok = request(self, runtime->environment.sky_image, AS_DATA, false) &&
             request(self, runtime->environment.sky_image, AS_LIGHT, false);
    }
    for (uint32_t i = 0; ok && i < scene->material_count; i++) {
        ok = !is_used[i] || request_material(self, i);
    }
    return ok;
}

static double texels_at(const kiln_decoded_images *self, uint32_t max_side)
{
    double total = 0;
    for (size_t i = 0; i < self->items.count; i++) {
        const kiln_image *image = &self->scene->images[self->items.items[i].image];
        double texels =
            self->items.items[i].is_reducible ? (double)image->width * image->height : 0;
        for (uint32_t side = image->width > image->height ? image->width : image->height;
             side > max_side; side /= 2) {
            texels /= 4;
        }
        total += texels;
    }
    return total;
}

/* Decoding takes time for each pixel even if few are kept. A full-size one also takes memory. */
static bool check_expansion(kiln_context *ctx, const kiln_decoded_images *self)
{
    uint64_t cost = 0;
    uint64_t stored = 0;
    for (size_t i = 0; i < self->items.count; i++) {
        const kiln_image *image = &self->scene->images[self->items.items[i].image];
        uint64_t pixels = (uint64_t)image->width * image->height;
        if (pixels <= RENDER_MAX_PIXELS) {
            cost += self->items.items[i].is_reducible ? pixels / 2 : 2 * pixels;
            stored += image->size;
        }
    }
    return kiln_check_expansion(ctx, kiln_in_file(ctx->name), "the textures", cost, stored);
}

typedef struct decode_job {
    const kiln_context *ctx;
    const kiln_reuse *reuse;
    kiln_decoded_images *images;
} decode_job;

/* Whatever fails is left for the upload, which tries again and reports it. */
static void decode_one(void *shared, size_t index)
{
    const decode_job *job = shared;
    render_decoded *item = &job->images->items.items[index];
    const kiln_image *image = &job->images->scene->images[item->image];
    if (kiln_render_keeps_texture(job->reuse, image, item->use)) {
        return;
    }
    kiln_context ctx;
    kiln_context_start(&ctx, job->ctx->name, job->ctx->limits, &job->images->budget);
    bool ok = kiln_render_decode(&ctx, image, item->use,
                                 item->is_reducible ? job->images->max_side : UINT32_MAX, item);
    item->is_ready = ok && !ctx.warnings.count;
    item->arena = ctx.scratch;
}

kiln_decoded_images *kiln_render_decode_images(kiln_context *ctx, const kiln_scene *scene,
                                               const render_upload_opts *opts)
{
    kiln_decoded_images *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->scene = scene;
    self->budget.limit = ctx->limits.memory;
    self->arena.budget = &self->budget;
    self->max_side = 1U << 15;
    const double budget = opts->texel_budget > 0 ? opts->texel_budget : DEFAULT_TEXEL_BUDGET;
    bool ok = request_all(self) && check_expansion(ctx, self);
    while (ok && self->max_side > MIN_REDUCED_SIDE && texels_at(self, self->max_side) > budget) {
        self->max_side /= 2;
    }
    if (!ok || !kiln_run_tasks(ctx, "decoding", self->items.count, decode_one,
                               &(decode_job){ctx, opts->reuse, self})) {
        kiln_decoded_images_free(self);
        return NULL;
    }
    return self;
}

kiln_decoded_images *kiln_decoded_images_create(kiln_context *ctx, const kiln_scene *scene,
                                                const kiln_reuse *reuse)
{
    return kiln_render_decode_images(ctx, scene, &(render_upload_opts){.reuse = reuse});
}

void kiln_decoded_images_free(kiln_decoded_images *images)
{
    if (!images) {
        return;
    }
    for (size_t i = 0; i < images->items.count; i++) {
        kiln_arena_free(&images->items.items[i].arena);
    }
    kiln_arena_free(&images->arena);
    free(images);
}
