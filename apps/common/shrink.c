#include "common/shrink.h"

#include "common/clip_edits.h"
#include "common/textures.h"

#include <meshkiln/optimize.h>

#include <inttypes.h>
#include <math.h>

static const char *set_ratio(const char *value, void *field)
{
    return set_positive(value, field) || *(double *)field > 1 ? "a number above 0 and at most 1"
                                                              : NULL;
}

#define FIELD(name) offsetof(shrink_settings, name)

static const option_spec OPTIONS[] = {
    {"--optimize", 0, FOR_CONVERT, NULL, set_flag, FIELD(optimize),
     "reorder for the GPU, and drop repeated and unused data"},
    {"--simplify", 0, FOR_CONVERT, "RATIO", set_ratio, FIELD(simplify),
     "keep about this part of the triangles"},
    {"--quantize", 0, FOR_CONVERT, NULL, set_flag, FIELD(quantize),
     "glTF: round vertices and keys (KHR_mesh_quantization)"},
    {"--compress", 0, FOR_CONVERT, NULL, set_flag, FIELD(compress),
     "glTF: compress the data (EXT_meshopt_compression)"},
    {"--web", 0, FOR_CONVERT, NULL, set_flag, FIELD(web),
     "glTF: the smallest file for browsers, with WebP textures"},
    {0},
};

/* Millimetres. At 3 cm from a joint this is 0.04 degrees, about a step of its quantized keys. */
static const double WEB_TOLERANCE = 0.02;

/* An option that is given beside --web keeps its value. */
static void set_web_defaults(settings *given)
{
    shrink_settings *own = given->shrink;
    kiln_texture_opts *textures = &given->texture->compression;
    own->optimize = own->quantize = own->compress = true;
    given->save.web = true;
    given->save.sizes = &own->written;
    given->load.max_weights = given->load.max_weights ? given->load.max_weights : 4;
    given->clip->tolerance = given->clip->tolerance > 0 ? given->clip->tolerance : WEB_TOLERANCE;
    textures->max_size = textures->max_size ? textures->max_size : 1024;
    textures->format = textures->format ? textures->format : KILN_IMAGE_WEBP;
    textures->data_quality = textures->quality ? 0 : 80;
}

static int finish(const command *self, settings *given)
{
    (void)self;
    if (given->shrink->web) {
        set_web_defaults(given);
    }
    given->save.quantize = given->shrink->quantize;
    given->save.compress = given->shrink->compress;
    return 0;
}

const option_group shrink_options = {
    .options = OPTIONS, .settings_size = sizeof(shrink_settings), .finish = finish};

static size_t vertex_size(const kiln_mesh *mesh)
{
    size_t floats = 3U + (mesh->normals ? 3U : 0U) + (mesh->tangents ? 4U : 0U) +
                    (mesh->colors ? 4U : 0U) + 2U * mesh->uv_set_count;
    return floats * sizeof(float) +
           mesh->influence_count * (sizeof *mesh->joints + sizeof *mesh->weights);
}

static size_t morph_size(const kiln_mesh *mesh, const kiln_morph *morph)
{
    size_t streams = 1U + (morph->normal_deltas != NULL) + (morph->tangent_deltas != NULL);
    return (morph->sparse_vertices ? morph->sparse_count : mesh->vertex_count) * streams * 3 *
           sizeof(float);
}

static size_t values_per_key(const kiln_scene *scene, const kiln_track *track)
{
    if (track->property == KILN_MORPH_WEIGHTS) {
        return scene->meshes[scene->nodes[track->node].mesh].morph_count;
    }
    return track->property == KILN_ROTATION ? 4 : 3;
}

static scene_size size_of(const kiln_scene *scene)
{
    scene_size size = {0};
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const kiln_mesh *mesh = &scene->meshes[m];
        size.vertices += mesh->vertex_count;
        size.bytes +=
            mesh->vertex_count * vertex_size(mesh) + mesh->index_count * sizeof *mesh->indices;
        for (uint32_t i = 0; i < mesh->morph_count; i++) {
            size.bytes += morph_size(mesh, &mesh->morphs[i]);
        }
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            const kiln_primitive *primitive = &mesh->primitives[i];
            size.triangles +=
                primitive->topology == KILN_TRIANGLES ? primitive->index_count / 3 : 0;
        }
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            const kiln_track *track = &scene->clips[c].tracks[i];
            size.bytes += track->key_count * sizeof(float) * (1 + values_per_key(scene, track));
        }
    }
    for (uint32_t i = 0; i < scene->image_count; i++) {
        size.bytes += scene->images[i].size;
    }
    return size;
}

void note_source_sizes(const kiln_scene *scene, const settings *given, size_report *sizes)
{
    if (given->shrink->web) {
        kiln_get_sizes(scene, &sizes->source);
        sizes->written = &given->shrink->written;
    }
}

bool shrink(kiln_scene *scene, const settings *given, size_report *sizes, kiln_error *err)
{
    const shrink_settings *wanted = given->shrink;
    sizes->is_wanted =
        wanted->optimize || wanted->simplify > 0 || wanted->quantize || wanted->compress;
    if (!sizes->is_wanted) {
        return true;
    }
    sizes->before = size_of(scene);
    if (!sizes->written) {
        note_source_sizes(scene, given, sizes);
    }

    kiln_order order = wanted->compress ? KILN_ORDER_FOR_COMPRESSION : KILN_ORDER_FOR_DRAWING;

    /* Optimizing first removes seams that would hold simplification back. */
    bool ok = !wanted->optimize || kiln_optimize(scene, order, err);
    if (ok && wanted->simplify > 0) {
        ok = kiln_simplify(scene, wanted->simplify, err) &&
             (!wanted->optimize || kiln_optimize(scene, order, err));
    }
    sizes->after = size_of(scene);
    return ok;
}

static void print_breakdown(const kiln_sizes *before, const kiln_sizes *after)
{
    const struct {
        const char *name;
        uint64_t before, after;
    } rows[] = {{"images", before->images, after->images},
                {"vertices", before->vertices, after->vertices},
                {"indices", before->indices, after->indices},
                {"morphs", before->morphs, after->morphs},
                {"animation", before->animation, after->animation},
                {"JSON", before->json, after->json},
                {"other", before->other, after->other}};
    uint64_t totals[2] = {0};
    fprintf(stderr, "%-10s %12s %12s\n", "bytes", "before", "after");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        totals[0] += rows[i].before;
        totals[1] += rows[i].after;
        if (rows[i].before || rows[i].after) {
            fprintf(stderr, "%-10s %12" PRIu64 " %12" PRIu64 "\n", rows[i].name, rows[i].before,
                    rows[i].after);
        }
    }
    fprintf(stderr, "%-10s %12" PRIu64 " %12" PRIu64 "\n", "total", totals[0], totals[1]);
}

void print_sizes(const size_report *sizes)
{
    if (sizes->written) {
        print_breakdown(&sizes->source, sizes->written);
        return;
    }
    if (!sizes->is_wanted) {
        return;
    }
    fprintf(stderr, "size: %zu -> %zu vertices, %zu -> %zu triangles, %zu -> %zu bytes in memory",
            sizes->before.vertices, sizes->after.vertices, sizes->before.triangles,
            sizes->after.triangles, sizes->before.bytes, sizes->after.bytes);
    if (sizes->file) {
        fprintf(stderr, "; %zu bytes as written", sizes->file);
    }
    fputc('\n', stderr);
}
