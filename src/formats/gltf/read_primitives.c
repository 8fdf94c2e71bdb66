/* What the builder does not handle of a primitive: variants, missing streams and metadata. */
#include "formats/gltf/mesh_reader.h"
#include "scene/store.h"

static bool read_variants(gltf_reader *gltf, gltf_item item, kiln_primitive *primitive)
{
    gltf_item extension = kiln_gltf_extension(item, kiln_gltf_extensions[GLTF_VARIANTS]);
    const kiln_json *mappings = kiln_gltf_inside(extension, "mappings").json;
    size_t count = 0;
    for (size_t i = 0; i < kiln_json_length(mappings); i++) {
        count += kiln_json_length(kiln_json_member(&mappings->items[i], "variants"));
    }
    if (!count) {
        return true;
    }
    primitive->variants = kiln_scene_alloc(gltf->scene, count, sizeof *primitive->variants);
    for (size_t i = 0; primitive->variants && i < kiln_json_length(mappings); i++) {
        gltf_item mapping = item;
        mapping.json = &mappings->items[i];
        const kiln_json *variants = kiln_gltf_inside(mapping, "variants").json;
        gltf_item material;
        uint32_t index = KILN_NONE;
        if (!kiln_gltf_follow(gltf, mapping, "material", GLTF_MATERIALS, &material) ||
            !kiln_gltf_read_material(gltf, material, &index)) {
            return false;
        }
        for (size_t k = 0; index != KILN_NONE && k < kiln_json_length(variants); k++) {
            gltf_item variant;
            if (!kiln_gltf_resolve(gltf, item, &variants->items[k], GLTF_VARIANT_LIST, &variant)) {
                return false;
            }
            primitive->variants[primitive->variant_count++] =
                (kiln_variant_mapping){gltf->remap[GLTF_VARIANT_LIST][variant.index], index};
        }
    }
    return primitive->variants != NULL;
}

/* Whether the built primitive numbers its vertices as the file does. */
static bool has_source_order(const gltf_vertex_set *set, const uint32_t *sources,
                             const kiln_mesh *mesh, const kiln_primitive *primitive)
{
    const uint32_t *indices = mesh->indices + primitive->first_index;
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (size_t i = 0; i < primitive->index_count; i++) {
        low = indices[i] < low ? indices[i] : low;
        high = indices[i] > high ? indices[i] : high;
    }
    bool same = !set->used.items && high - low + 1 == set->count;
    for (size_t i = 0; same && i < set->count; i++) {
        same = sources[low + i] == set->first + i;
    }
    return same;
}

static bool keep_primitive(gltf_mesh_reader *r, const gltf_primitive *source,
                           const uint32_t *sources, const kiln_mesh *mesh, kiln_primitive *out)
{
    const gltf_vertex_set *set = &r->sets.items[source->set];
    const kiln_json *attributes = kiln_gltf_inside(source->item, "attributes").json;
    gltf_block block = kiln_gltf_begin_block(r->gltf);
    kiln_json_object(&block.json, "attributes");
    for (size_t i = 0; i < kiln_json_member_count(attributes); i++) {
        kiln_gltf_keep_accessor(&block, attributes->items[i].key, &attributes->items[i]);
    }
    kiln_json_end_optional(&block.json, '}');
    kiln_gltf_keep_accessor(&block, "indices", kiln_gltf_inside(source->item, "indices").json);
    if (out->topology != KILN_TRIANGLES && set->streams & KILN_MISSING_NORMALS) {
        kiln_json_bool(&block.json, "@normals", true);
    }
    kiln_gltf_keep_extensions(&block, source->item.json);
    if (block.needs & GLTF_NEEDS_VERTICES && !has_source_order(set, sources, mesh, out)) {
        kiln_json_bool(&block.json, "@renumbered", true);
    }
    return kiln_gltf_end_block(&block, kiln_gltf_inside(source->item, "extras").json,
                               &out->metadata);
}

/* Normals that the caller asked to have computed are not missing. */
static uint64_t streams_of_mesh(const gltf_mesh_reader *r)
{
    uint64_t streams = 0;
    for (size_t i = 0; i < r->sets.count; i++) {
        streams |= r->sets.items[i].streams;
    }
    return r->gltf->reader->builder.wants_normals ? streams & ~KILN_MISSING_NORMALS : streams;
}

bool kiln_gltf_finish_primitives(gltf_mesh_reader *r, const uint32_t *sources,
                                 const uint32_t *part_primitives, kiln_mesh *mesh)
{
    uint64_t streams = streams_of_mesh(r);

    for (size_t i = 0; i < r->primitives.count; i++) {
        const gltf_primitive *source = &r->primitives.items[i];
        if (part_primitives[i] == KILN_NONE) {
            continue;
        }
        kiln_primitive *primitive = &mesh->primitives[part_primitives[i]];
        primitive->missing_streams = streams & ~r->sets.items[source->set].streams;
        if (!read_variants(r->gltf, source->item, primitive) ||
            !keep_primitive(r, source, sources, mesh, primitive)) {
            return false;
        }
    }
    return true;
}
