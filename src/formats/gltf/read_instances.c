/* EXT_mesh_gpu_instancing. Each instance becomes a child node that has the mesh. */
#include "anim/keys.h"
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/store.h"

static bool check_counts(gltf_reader *gltf, gltf_item attributes, size_t *count)
{
    for (size_t i = 0; i < kiln_json_member_count(attributes.json); i++) {
        const kiln_json *member = &attributes.json->items[i];
        gltf_item accessor;
        size_t found = 0;
        if (!kiln_gltf_resolve(gltf, attributes, member, GLTF_ACCESSORS, &accessor) ||
            !kiln_gltf_accessor_shape(gltf, accessor, &(size_t){0}, &found)) {
            return false;
        }
        if (i && found != *count) {
            return kiln_gltf_fail(gltf, attributes, "has %zu instances, but %zu values of %.100s",
                                  *count, found, member->key);
        }
        *count = found;
    }
    return true;
}

static bool apply_attribute(gltf_reader *gltf, gltf_item attributes, kiln_property property,
                            const float *values, size_t count, kiln_node *instances)
{
    size_t width = property == KILN_ROTATION ? 4 : 3;
    for (size_t i = 0; i < count; i++) {
        double *out = kiln_property_of(&instances[i].transform, property);
        for (size_t k = 0; k < width; k++) {
            out[k] = values[i * width + k];
            if (!isfinite(out[k])) {
                return kiln_gltf_fail(gltf, attributes, "has an instance whose %s is not finite",
                                      kiln_gltf_paths[property]);
            }
        }
        if (property == KILN_ROTATION) {
            kiln_quat_store(kiln_quat_normalized(kiln_quat_of(out)), out);
        }
    }
    return true;
}

/* A transform goes to the nodes, and any other attribute to the block. */
static bool read_attribute(gltf_block *block, gltf_item attributes, const kiln_json *member,
                           kiln_node *instances)
{
    gltf_reader *gltf = block->gltf;
    size_t property = 0;
    while (property <= KILN_SCALE && strcmp(member->key, kiln_gltf_instance_names[property]) != 0) {
        property++;
    }
    size_t width = property == KILN_ROTATION ? 4 : 3;
    width = property <= KILN_SCALE ? width : 0;
    size_t count = 0;
    gltf_item accessor;
    if (!kiln_gltf_resolve(gltf, attributes, member, GLTF_ACCESSORS, &accessor) ||
        !kiln_gltf_accessor_shape(gltf, accessor, &width, &count)) {
        return false;
    }
    float *values = kiln_gltf_floats(gltf, gltf->scratch, accessor, width, &count);
    if (!values) {
        return false;
    }
    bool ok = true;
    kiln_json_object(&block->json, member->key);
    if (property <= KILN_SCALE) {
        ok = apply_attribute(gltf, attributes, (kiln_property)property, values, count, instances);
    } else {
        kiln_json_integer(&block->json, "width", width);
        kiln_json_integer(&block->json, "componentType",
                          (uint32_t)kiln_gltf_number(accessor, "componentType", 0));
        kiln_json_bool(&block->json, "normalized",
                       kiln_gltf_number(accessor, "normalized", 0) != 0);
        kiln_gltf_keep_bytes(block, "values", values, count * width * sizeof *values);
    }
    kiln_json_end_object(&block->json);
    kiln_release(gltf->scratch, values, count * width * sizeof *values);
    return ok;
}

bool kiln_gltf_read_instances(gltf_block *block, gltf_item item, uint32_t node)
{
    gltf_reader *gltf = block->gltf;
    kiln_scene *scene = gltf->scene;
    gltf_item attributes = kiln_gltf_inside(
        kiln_gltf_extension(item, kiln_gltf_extensions[GLTF_INSTANCING]), "attributes");
    uint32_t mesh = scene->nodes[node].mesh;
    size_t count = 0;
    if (mesh == KILN_NONE || !kiln_json_member_count(attributes.json)) {
        return true;
    }
    if (scene->meshes[mesh].influence_count && kiln_gltf_inside(item, "skin").json) {
        kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                  "nodes[%u] has both a skin and instances, and the instances are left out",
                  item.index);
        return true;
    }
    gltf->counted_size = &gltf->sizes.other;
    if (!check_counts(gltf, attributes, &count) ||
        !kiln_gltf_count_generated(gltf, 4 * (uint64_t)count * sizeof(kiln_node))) {
        return false;
    }
    uint32_t first = scene->node_count;
    scene->nodes[node].mesh = KILN_NONE;
    for (size_t i = 0; i < count; i++) {
        uint32_t instance = KILN_NONE;
        if (!kiln_append_node(gltf->ctx, scene, "", node, &instance)) {
            return false;
        }
        scene->nodes[instance].mesh = mesh;
        scene->nodes[instance].is_instance = true;
    }
    kiln_json_object(&block->json, "@instances");
    for (size_t i = 0; i < attributes.json->size; i++) {
        if (!read_attribute(block, attributes, &attributes.json->items[i], scene->nodes + first)) {
            return false;
        }
    }
    kiln_json_end_object(&block->json);
    return true;
}
