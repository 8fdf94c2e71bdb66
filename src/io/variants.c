#include "io/variants.h"

static uint32_t find_variant(const kiln_scene *scene, const char *name)
{
    for (uint32_t i = 0; i < scene->variant_count; i++) {
        if (strcmp(scene->variants[i].name, name) == 0) {
            return i;
        }
    }
    return KILN_NONE;
}

static void apply_variant(kiln_mesh *mesh, uint32_t variant)
{
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        kiln_primitive *primitive = &mesh->primitives[p];
        for (uint32_t i = 0; i < primitive->variant_count; i++) {
            if (primitive->variants[i].variant == variant) {
                primitive->material = primitive->variants[i].material;
            }
        }
    }
}

/* With several inputs, the variant may be another file's. */
static bool report_unknown(kiln_reader *reader, const char *name)
{
    enum { MAX_SHOWN = 10 };
    kiln_context *ctx = reader->ctx;
    const kiln_scene *scene = reader->scene;
    const char *names = scene->variant_count ? "" : "none";
    for (uint32_t i = 0; names && i < scene->variant_count && i <= MAX_SHOWN; i++) {
        names = kiln_format_text(&ctx->scratch, i < MAX_SHOWN ? "%s%s\"%.60s\"" : "%s%s...", names,
                                 i ? ", " : "", scene->variants[i].name);
    }
    if (!names) {
        return false;
    }
    if (reader->is_alone) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "has no variant \"%.200s\"; it has %s", name, names);
    }
    if (scene->mesh_count) {
        kiln_warn(ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(ctx->name),
                  "has no variant \"%.200s\"; it has %s", name, names);
    }
    return true;
}

bool kiln_apply_variants(kiln_reader *reader, bool has_sets)
{
    kiln_context *ctx = reader->ctx;
    kiln_scene *scene = reader->scene;
    for (size_t i = 0; i < reader->opts->variant_count; i++) {
        const char *name = reader->opts->variants[i];
        uint32_t variant = find_variant(scene, name);
        for (uint32_t m = 0; variant != KILN_NONE && m < scene->mesh_count; m++) {
            apply_variant(&scene->meshes[m], variant);
        }
        if (variant != KILN_NONE) {
            continue;
        }
        if (!strchr(name, '=')) {
            if (!report_unknown(reader, name)) {
                return false;
            }
        } else if (!has_sets) {
            kiln_warn(ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(ctx->name),
                      "only USD has variant sets, so \"%.200s\" is ignored", name);
        }
    }
    return true;
}
