/* EXT_mesh_gpu_instancing, made from the instance nodes that the reader expanded it to. */
#include "anim/keys.h"
#include "formats/gltf/writer.h"

/* Marks the nodes that something else refers to, or that have children. */
static void mark_needed(const kiln_scene *scene, bool *is_needed)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (scene->nodes[i].parent != KILN_NONE) {
            is_needed[scene->nodes[i].parent] = true;
        }
    }
    for (uint32_t s = 0; s < scene->skin_count; s++) {
        const kiln_skin *skin = &scene->skins[s];
        for (uint32_t i = 0; i < skin->joint_count; i++) {
            is_needed[skin->joints[i]] = true;
        }
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        const kiln_clip *clip = &scene->clips[c];
        for (uint32_t i = 0; i < clip->track_count; i++) {
            is_needed[clip->tracks[i].node] = true;
        }
        for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
            if (clip->pointer_tracks[i].kind == KILN_ELEMENT_NODE) {
                is_needed[clip->pointer_tracks[i].index] = true;
            }
        }
    }
}

static bool is_only_a_transform(const kiln_node *node)
{
    return node->mesh != KILN_NONE && node->skin == KILN_NONE && node->camera == KILN_NONE &&
           node->light == KILN_NONE && !node->hidden && !*node->name && !node->metadata.extras;
}

void kiln_gltf_count_instances(gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    size_t room = 2 * (size_t)scene->node_count; /* quantizing may add a child to each */
    uint32_t *counts = gltf->instance_counts = kiln_gltf_alloc_zeroed(gltf, room, sizeof *counts);
    uint32_t *meshes = kiln_gltf_alloc(gltf, scene->node_count, sizeof *meshes);
    bool *is_needed = kiln_gltf_alloc_zeroed(gltf, scene->node_count, sizeof *is_needed);
    if (!counts || !meshes || !is_needed) {
        return;
    }
    mark_needed(scene, is_needed);
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        uint32_t parent = node->parent;
        if (!node->is_instance || parent == KILN_NONE || counts[parent] == KILN_NONE) {
            continue;
        }
        bool fits = is_only_a_transform(node) && !is_needed[i] &&
                    scene->nodes[parent].mesh == KILN_NONE &&
                    (!counts[parent] || meshes[parent] == node->mesh);
        meshes[parent] = node->mesh;
        counts[parent] = fits ? counts[parent] + 1 : KILN_NONE;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        counts[i] = counts[i] == KILN_NONE ? 0 : counts[i];
    }
}

static void put_attribute(gltf_writer *gltf, const char *name, gltf_array array, size_t count)
{
    bool is_padded = array.stride != array.width * kiln_gltf_component_size(array.component);
    uint32_t view =
        kiln_gltf_add_view(gltf, array.data, count * array.stride, is_padded ? array.stride : 0, 0);
    kiln_gltf_set_compression(gltf, view,
                              (gltf_compression){array.stride, GLTF_ATTRIBUTE_CODEC, array.filter});
    kiln_json_integer(&gltf->json, name,
                      kiln_gltf_add_accessor(gltf, kiln_gltf_accessor_of(view, 0, array, count)));
}

static void put_transforms(gltf_writer *gltf, const kiln_hierarchy *links, uint32_t parent,
                           kiln_property property, bool is_wanted)
{
    size_t width = property == KILN_ROTATION ? 4 : 3;
    float *values = kiln_gltf_alloc(gltf, gltf->instance_counts[parent], width * sizeof *values);
    float *next = values;
    for (uint32_t i = links[parent].first_child; values && i != KILN_NONE;
         i = links[i].next_sibling) {
        kiln_node node = gltf->scene->nodes[i];
        for (size_t k = 0; node.is_instance && k < width; k++) {
            *next = (float)kiln_property_of(&node.transform, property)[k];
            is_wanted |= *next++ != (property == KILN_SCALE || k == 3 ? 1.0F : 0.0F);
        }
    }
    if (is_wanted) {
        put_attribute(gltf, kiln_gltf_instance_names[property],
                      kiln_gltf_float_array(values, width), gltf->instance_counts[parent]);
    }
}

void kiln_gltf_put_instances(gltf_writer *gltf, const kiln_hierarchy *links, uint32_t node,
                             gltf_kept kept)
{
    gltf_kept attributes = kiln_gltf_kept(kept, "@instances");
    size_t count = gltf->instance_counts[node];
    if (count) {
        kiln_gltf_begin_extension(gltf, GLTF_INSTANCING);
        kiln_json_object(&gltf->json, "attributes");
        for (kiln_property property = KILN_TRANSLATION; property <= KILN_SCALE; property++) {
            bool is_wanted =
                attributes.json
                    ? kiln_gltf_kept(attributes, kiln_gltf_instance_names[property]).json != NULL
                    : property == KILN_TRANSLATION;
            put_transforms(gltf, links, node, property, is_wanted);
        }
    }
    for (size_t i = 0; i < kiln_json_member_count(attributes.json); i++) {
        gltf_kept each = attributes;
        each.json = &attributes.json->items[i];
        kiln_span values = kiln_gltf_kept_bytes(each, "values");
        kiln_attribute custom = {.name = each.json->key,
                                 .width = (uint32_t)kiln_gltf_kept_number(each, "width"),
                                 .morph = KILN_NONE,
                                 .component_type =
                                     (uint32_t)kiln_gltf_kept_number(each, "componentType"),
                                 .normalized = kiln_gltf_kept_number(each, "normalized") != 0};
        if (values.size && values.size == count * custom.width * sizeof(float)) {
            put_attribute(gltf, custom.name,
                          kiln_gltf_custom_array(gltf, &custom, (const void *)values.data, count),
                          count);
        } else if (values.size) {
            kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                      "the instance attribute %.100s is left out, because the instances changed",
                      custom.name);
        }
    }
    if (count) {
        kiln_json_end_object(&gltf->json);
        kiln_gltf_end_extension(gltf, kept, kiln_gltf_extensions[GLTF_INSTANCING]);
    }
}
