#include "io/textures/textures.h"

#include "image/image.h"
#include "scene/material.h"
#include "scene/references.h"
#include "scene/runtime.h"

/* `known` caches the answer by image: 0 if it is not known yet, else 1 plus the answer. */
static bool find_alpha(kiln_context *ctx, const kiln_image *image, uint8_t *known)
{
    if (*known) {
        return true;
    }
    kiln_pixels pixels = {0};
    const char *problem = NULL;
    if (image->format != KILN_IMAGE_JPEG && !kiln_image_try_decode(ctx, image, &pixels, &problem)) {
        return false;
    }
    *known = problem || (pixels.rgba && kiln_pixels_have_alpha(&pixels)) ? 2 : 1;
    kiln_pixels_release(&ctx->scratch, &pixels);
    return true;
}

static void make_opaque(const kiln_scene *scene, kiln_material *material)
{
    kiln_texture *opacity = &material->maps[KILN_MAP_OPACITY];
    if (opacity->image == material->maps[KILN_MAP_BASE_COLOR].image) {
        *opacity = kiln_texture_default();
    }
    if (material->base_color[3] == 1 && !kiln_has_image(scene, material, KILN_MAP_OPACITY)) {
        material->alpha_mode = KILN_ALPHA_OPAQUE;
    }
}

/* A material whose image is opaque stays so, since blending it would only cause sorting errors. */
static bool apply_alpha(kiln_context *ctx, kiln_scene *scene, kiln_image_alpha alpha)
{
    uint8_t *known = kiln_alloc_zeroed(&ctx->scratch, (size_t)scene->image_count + 1, 1);
    for (uint32_t i = 0; known && i < scene->material_count; i++) {
        kiln_material *material = &scene->materials[i];
        uint32_t image = material->maps[KILN_MAP_BASE_COLOR].image;
        bool has_image = kiln_has_image(scene, material, KILN_MAP_BASE_COLOR);
        if (alpha == KILN_IMAGE_ALPHA_OPAQUE) {
            if (has_image) {
                make_opaque(scene, material);
            }
            continue;
        }
        if (has_image && !find_alpha(ctx, &scene->images[image], &known[image])) {
            return false;
        }
        if ((has_image && known[image] > 1) || kiln_has_image(scene, material, KILN_MAP_OPACITY)) {
            material->alpha_mode =
                alpha == KILN_IMAGE_ALPHA_MASK ? KILN_ALPHA_MASK : KILN_ALPHA_BLEND;
        }
    }
    return known != NULL;
}

/* Without its map, a material that was to glow in a few places would glow all over. */
static void remove_unmapped_emission(kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->material_count; i++) {
        kiln_material *material = &scene->materials[i];
        if (material->maps[KILN_MAP_EMISSIVE].image != KILN_NONE &&
            !kiln_has_image(scene, material, KILN_MAP_EMISSIVE)) {
            memset(material->emissive, 0, sizeof material->emissive);
        }
    }
}

static void withdraw_warning(kiln_context *ctx, const char *topic)
{
    size_t kept = 0;
    for (size_t i = 0; i < ctx->warnings.count; i++) {
        kiln_noted_warning noted = ctx->warnings.items[i];
        if (noted.warning.kind != KILN_WARNING_MISSING_FILE || !noted.topic ||
            strcmp(noted.topic, topic) != 0) {
            ctx->warnings.items[kept++] = noted;
        }
    }
    ctx->warnings.count = kept;
}

/* Removes the images that were replaced or only tried, and the warnings of those that were missing.
 */
static bool remove_replaced(kiln_external_files *files, const bool *was_used, uint32_t old_count)
{
    kiln_context *ctx = files->ctx;
    bool *kept = kiln_find_used(&ctx->scratch, files->scene, KILN_ELEMENT_IMAGE);
    for (uint32_t i = 0; kept && i < old_count; i++) {
        const char *missing_name = kiln_source_of_image(files, i).missing_name;
        kept[i] |= !was_used[i];
        if (!kept[i] && missing_name) {
            withdraw_warning(ctx, missing_name);
        }
    }
    return kept && kiln_compact(ctx, files->scene, KILN_ELEMENT_IMAGE, kept);
}

static bool change_images(kiln_external_files *files, const kiln_load_opts *opts,
                          bool one_of_several)
{
    kiln_scene *scene = files->scene;
    uint32_t old_count = scene->image_count;
    const bool *was_used = kiln_find_used(&files->ctx->scratch, scene, KILN_ELEMENT_IMAGE);
    if (!was_used || !kiln_attach_textures(files, opts, one_of_several) ||
        (opts->guess_textures && !kiln_guess_textures(files)) || !kiln_split_udim_tiles(files)) {
        return false;
    }
    bool is_same = scene->image_count == old_count && !opts->texture_count && !opts->guess_textures;
    return is_same || remove_replaced(files, was_used, old_count);
}

bool kiln_finish_textures(kiln_external_files *files, const kiln_load_opts *opts,
                          bool one_of_several)
{
    kiln_context *ctx = files->ctx;
    kiln_scene *scene = files->scene;
    if ((unsigned)opts->alpha > KILN_IMAGE_ALPHA_BLEND) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the alpha must be one of kiln_image_alpha");
    }
    /* The models of a scene file have been through this already. */
    if (kiln_runtime_of(scene)) {
        if (opts->texture_count) {
            kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                      "textures are not attached to a scene file; name them in its materials");
        }
        return true;
    }
    bool has_work = files->sources.count || opts->texture_count || opts->guess_textures;
    if (has_work && !change_images(files, opts, one_of_several)) {
        return false;
    }
    remove_unmapped_emission(scene);
    return !opts->alpha || apply_alpha(ctx, scene, opts->alpha);
}
