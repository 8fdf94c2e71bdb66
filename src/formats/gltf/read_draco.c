/* KHR_draco_mesh_compression, decoded by the module in draco/. */
#include "base/sizes.h"
#include "formats/gltf/draco_module.h"
#include "formats/gltf/mesh_reader.h"

static gltf_draco_decoder *decoder;

static void load_decoder(void)
{
#ifdef KILN_LINKS_DRACO
    decoder = kiln_draco_decode_1;
#else
    void *module = kiln_os_open_module("libmeshkiln-draco");
    decoder =
        module ? (gltf_draco_decoder *)kiln_os_find_function(module, "kiln_draco_decode_1") : NULL;
#endif
}

/* Decoding is slow, so its bytes count double. */
static void *alloc_result(void *user, size_t count, size_t size)
{
    gltf_mesh_reader *r = user;
    return kiln_gltf_count_generated(r->gltf, 2 * (uint64_t)count * size)
               ? kiln_alloc(&r->arena, count, size)
               : NULL;
}

/* Lists the attributes that both the extension and the primitive have. The others stay zero. */
static bool list_attributes(gltf_mesh_reader *r, gltf_item primitive, gltf_item ids,
                            gltf_draco_job *job, size_t *positions)
{
    gltf_item attributes = kiln_gltf_inside(primitive, "attributes");
    for (size_t i = 0; i < kiln_json_member_count(attributes.json); i++) {
        const kiln_json *member = &attributes.json->items[i];
        gltf_item accessor;
        size_t id = SIZE_MAX;
        size_t width = 0;
        if (!kiln_gltf_size(r->gltf, ids, member->key, &id) ||
            !kiln_gltf_resolve(r->gltf, primitive, member, GLTF_ACCESSORS, &accessor)) {
            return false;
        }
        accessor.decoded = &(gltf_decoded){0};
        if (id == SIZE_MAX) {
            continue;
        }
        if (!kiln_gltf_accessor_shape(r->gltf, accessor, &width, &(size_t){0})) {
            return false;
        }
        positions[job->attribute_count] = i;
        job->attributes[job->attribute_count++] = (gltf_draco_attribute){
            (uint32_t)id, (uint32_t)kiln_gltf_number(accessor, "componentType", 0), (uint32_t)width,
            NULL};
    }
    return true;
}

static bool run_decoder(gltf_reader *gltf, gltf_item primitive, gltf_draco_job *job)
{
    /* Draco needs up to a few hundred bytes for each stored one. */
    const size_t allowance = kiln_saturated_size((256 << 20) + 2000 * (uint64_t)job->size);
    const kiln_budget *budget = gltf->scratch->budget;
    size_t used = atomic_load(&budget->used);
    size_t left = used < budget->limit ? budget->limit - used : 0;
    job->memory_limit = left < allowance ? left : allowance;
    gltf_draco_status status = decoder(job);
    if (status == GLTF_DRACO_NO_MEMORY && allowance < left) {
        return kiln_fail(gltf->ctx, KILN_ERROR_LIMIT, kiln_in_file(gltf->ctx->name),
                         "meshes[%u] has %zu bytes of Draco data that need more than the limit of "
                         "%zu MiB to decode",
                         primitive.index, job->size, allowance >> 20);
    }
    if (status == GLTF_DRACO_DAMAGED) {
        return kiln_gltf_fail(gltf, primitive, "has Draco data that is damaged");
    }
    if (status == GLTF_DRACO_WRONG_ATTRIBUTE) {
        return kiln_gltf_fail(
            gltf, primitive,
            "has Draco data that lacks an attribute, or does not fit its accessor");
    }
    return status == GLTF_DRACO_OK;
}

bool kiln_gltf_decode_draco(gltf_mesh_reader *r, gltf_item primitive, gltf_draco_primitive *out)
{
    static atomic_bool is_loaded;
    gltf_reader *gltf = r->gltf;
    gltf_item extension = kiln_gltf_extension(primitive, GLTF_DRACO);
    gltf_item attributes = kiln_gltf_inside(primitive, "attributes");
    gltf_item positions;
    gltf_item view;
    kiln_span bytes = kiln_span_of("");
    if (!extension.json) {
        return true;
    }
    if (!kiln_gltf_follow(gltf, attributes, "POSITION", GLTF_ACCESSORS, &positions) ||
        !kiln_gltf_follow(gltf, extension, "bufferView", GLTF_VIEWS, &view) ||
        (view.json && !kiln_gltf_view_bytes(gltf, view, &bytes))) {
        return false;
    }
    if (kiln_gltf_inside(positions, "bufferView").json) {
        return true; /* the file has an uncompressed copy */
    }
    gltf->sizes.vertices += bytes.size;
    kiln_os_once(&is_loaded, load_decoder);
    if (!decoder) {
        return kiln_fail(gltf->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(gltf->ctx->name),
                         "needs " GLTF_DRACO ", but the module libmeshkiln-draco is not installed");
    }
    size_t count = kiln_json_member_count(attributes.json);
    size_t *members = kiln_alloc(&r->arena, count, sizeof *members);
    gltf_draco_job job = {.bytes = bytes.data,
                          .size = bytes.size,
                          .alloc = alloc_result,
                          .user = r,
                          .attributes = kiln_alloc(&r->arena, count, sizeof *job.attributes)};
    out->attributes = kiln_alloc_zeroed(&r->arena, count, sizeof *out->attributes);
    if (!members || !job.attributes || !out->attributes ||
        !list_attributes(r, primitive, kiln_gltf_inside(extension, "attributes"), &job, members) ||
        !run_decoder(gltf, primitive, &job)) {
        return false;
    }
    for (size_t i = 0; i < job.attribute_count; i++) {
        out->attributes[members[i]] = (gltf_decoded){job.attributes[i].data, job.vertex_count};
    }
    out->indices = (gltf_decoded){job.indices, job.index_count};
    return true;
}
