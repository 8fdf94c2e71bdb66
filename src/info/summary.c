#include "info/summary.h"

#include "base/os/os.h"
#include "formats/gltf/gltf.h"
#include "scene/store.h"

#include <meshkiln/sizes.h>

enum { MAX_BOUNDS_WORK = 100 * 1000 * 1000 };

const char *const kiln_axis_labels[] = {"", "+X", "+Y", "+Z", "-X", "-Y", "-Z"};
const char *const kiln_topology_labels[] = {"triangles", "lines", "points"};

static void count_geometry(kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const kiln_mesh *mesh = &scene->meshes[m];
        summary->by_mesh[m].vertices = mesh->vertex_count;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            kiln_topology topology = mesh->primitives[i].topology;
            summary->by_mesh[m].elements[topology] +=
                mesh->primitives[i].index_count / kiln_corners_per_element(topology);
        }
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        if (scene->nodes[n].mesh == KILN_NONE) {
            continue;
        }
        const kiln_geometry_counts *counts = &summary->by_mesh[scene->nodes[n].mesh];
        summary->total.vertices += counts->vertices;
        for (size_t i = 0; i <= KILN_POINTS; i++) {
            summary->total.elements[i] += counts->elements[i];
        }
    }
}

static void mark_joints(kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    for (uint32_t s = 0; s < scene->skin_count; s++) {
        for (uint32_t i = 0; i < scene->skins[s].joint_count; i++) {
            summary->joint_count += !summary->is_joint[scene->skins[s].joints[i]];
            summary->is_joint[scene->skins[s].joints[i]] = true;
        }
    }
}

static void measure_bytes(kiln_summary *summary)
{
    kiln_sizes sizes;
    summary->bytes_are_stored = kiln_get_sizes(summary->scene, &sizes);
    const kiln_byte_share shares[KILN_BYTE_SHARE_COUNT] = {
        {"images", sizes.images}, {"vertices", sizes.vertices},   {"indices", sizes.indices},
        {"morphs", sizes.morphs}, {"animation", sizes.animation}, {"json", sizes.json},
        {"other", sizes.other},
    };
    memcpy(summary->bytes, shares, sizeof shares);
}

static bool list_extensions(kiln_summary *summary)
{
    kiln_arena *scratch = &summary->ctx->scratch;
    const char **names = NULL;
    size_t count = 0;
    kiln_table seen = {0};
    if (!kiln_gltf_list_carried(scratch, summary->scene, &names, &count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t *mark = kiln_table_at(scratch, &seen, kiln_span_of(names[i]));
        if (!mark ||
            (*mark == KILN_NONE && !KILN_APPEND(scratch, &summary->extensions, names[i]))) {
            return false;
        }
        *mark = 0;
    }
    return true;
}

static bool summarize(kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    kiln_arena *scratch = &summary->ctx->scratch;
    summary->by_mesh = kiln_alloc_zeroed(scratch, scene->mesh_count, sizeof *summary->by_mesh);
    summary->is_joint = kiln_alloc_zeroed(scratch, scene->node_count, sizeof *summary->is_joint);
    if (!summary->by_mesh || !summary->is_joint) {
        return false;
    }
    count_geometry(summary);
    mark_joints(summary);
    measure_bytes(summary);
    return list_extensions(summary) &&
           kiln_find_rest_bounds(scratch, scene, MAX_BOUNDS_WORK, &summary->bounds) &&
           kiln_find_humanoid(scene, &summary->humanoid, NULL);
}

static bool write_start(kiln_summary *summary, size_t size)
{
    return summary->write(summary->user, summary->out.bytes.items, size) ||
           kiln_fail(summary->ctx, KILN_ERROR_IO, kiln_in_file(summary->ctx->name),
                     "its description could not be written");
}

bool kiln_flush_summary(kiln_summary *summary)
{
    enum { PIECE_SIZE = 64 << 10 };
    kiln_buffer *out = &summary->out;
    if (out->failed || out->bytes.count < PIECE_SIZE) {
        return !out->failed;
    }
    if (!write_start(summary, out->bytes.count - 1)) {
        return false;
    }
    out->bytes.items[0] = out->bytes.items[out->bytes.count - 1];
    out->bytes.count = 1;
    return kiln_check_cancel(summary->ctx);
}

typedef struct text_job {
    kiln_summary *summary;
    bool ok;
} text_job;

static void run_text_job(void *user)
{
    text_job *job = user;
    job->ok = kiln_put_summary_text(job->summary);
}

static bool write_summary(kiln_summary *summary, bool as_text)
{
    text_job job = {summary, false};
    if (as_text) {
        kiln_os_run_in_c_locale(run_text_job, &job);
    } else {
        job.ok = kiln_put_summary_json(summary);
    }
    return job.ok && !summary->out.failed && write_start(summary, summary->out.bytes.count);
}

bool kiln_write_info(const kiln_scene *scene, const kiln_info_opts *opts, kiln_text_writer *write,
                     void *user, kiln_error *err)
{
    kiln_budget budget = {.limit = scene->store->limits.memory};
    kiln_context ctx;
    kiln_context_start(&ctx, opts && opts->name ? opts->name : "<scene>", scene->store->limits,
                       &budget);
    ctx.cancel = scene->store->cancel;
    kiln_summary summary = {
        .ctx = &ctx, .scene = scene, .out = {.arena = &ctx.scratch}, .write = write, .user = user};
    bool ok = summarize(&summary) && write_summary(&summary, opts && opts->as_text);
    return kiln_context_finish(&ctx, ok, err);
}
