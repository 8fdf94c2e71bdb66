/* docs/info.md describes these members. Programs rely on them, so they may only be added to. */
#include "base/json.h"
#include "image/image.h"
#include "info/summary.h"
#include "scene/material_table.h"
#include "scene/store.h"

#include <meshkiln/io.h>

#include <string.h>

static void put_null(kiln_buffer *json, const char *key)
{
    kiln_json_key(json, key);
    kiln_put_text(json, "null");
}

static void put_index(kiln_buffer *json, const char *key, uint32_t index)
{
    if (index == KILN_NONE) {
        put_null(json, key);
    } else {
        kiln_json_integer(json, key, index);
    }
}

static void put_extras(kiln_buffer *json, const kiln_metadata *metadata)
{
    if (metadata->extras) {
        kiln_json_key(json, "extras");
        kiln_put_text(json, metadata->extras);
    }
}

static void put_elements(kiln_buffer *json, const kiln_geometry_counts *counts)
{
    kiln_json_integer(json, "vertices", counts->vertices);
    for (size_t i = 0; i <= KILN_POINTS; i++) {
        kiln_json_integer(json, kiln_topology_labels[i], counts->elements[i]);
    }
}

static void put_totals(kiln_buffer *json, const kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    kiln_json_string(json, "file", summary->ctx->name);
    const char *format = kiln_format_name(scene->source_format);
    kiln_json_string(json, "format", format ? format : "");
    kiln_json_string(json, "up", kiln_axis_labels[scene->source_space.up]);
    kiln_json_double(json, "metres_per_unit", scene->source_space.metres_per_unit);
    if (scene->copyright) {
        kiln_json_string(json, "copyright", scene->copyright);
    } else {
        put_null(json, "copyright");
    }
    put_extras(json, &scene->metadata);
    kiln_json_object(json, "counts");
    kiln_json_integer(json, "nodes", scene->node_count);
    kiln_json_integer(json, "meshes", scene->mesh_count);
    put_elements(json, &summary->total);
    kiln_json_integer(json, "materials", scene->material_count);
    kiln_json_integer(json, "textures", scene->image_count);
    kiln_json_integer(json, "skins", scene->skin_count);
    kiln_json_integer(json, "joints", summary->joint_count);
    kiln_json_integer(json, "clips", scene->clip_count);
    kiln_json_integer(json, "cameras", scene->camera_count);
    kiln_json_integer(json, "lights", scene->light_count);
    kiln_json_end_object(json);
    if (kiln_aabb_is_empty(summary->bounds.box)) {
        put_null(json, "bounds");
        return;
    }
    double corner[3];
    kiln_json_object(json, "bounds");
    kiln_vec3_store(summary->bounds.box.min, corner);
    kiln_json_doubles(json, "min", corner, 3);
    kiln_vec3_store(summary->bounds.box.max, corner);
    kiln_json_doubles(json, "max", corner, 3);
    kiln_json_bool(json, "exact", !summary->bounds.is_loose);
    kiln_json_end_object(json);
}

static void put_storage(kiln_buffer *json, const kiln_summary *summary)
{
    kiln_json_object(json, "bytes");
    kiln_json_bool(json, "stored", summary->bytes_are_stored);
    for (size_t i = 0; i < KILN_BYTE_SHARE_COUNT; i++) {
        kiln_json_integer(json, summary->bytes[i].name, summary->bytes[i].size);
    }
    kiln_json_end_object(json);
    kiln_json_array(json, "carried_extensions");
    for (size_t i = 0; i < summary->extensions.count; i++) {
        kiln_json_string(json, NULL, summary->extensions.items[i]);
    }
    kiln_json_end_array(json);
}

static void put_humanoid(kiln_buffer *json, const kiln_humanoid *humanoid)
{
    if (!humanoid->found) {
        put_null(json, "humanoid");
        return;
    }
    kiln_json_object(json, "humanoid");
    kiln_json_doubles(json, "up", humanoid->up, 3);
    kiln_json_doubles(json, "front", humanoid->front, 3);
    kiln_json_object(json, "bones");
    for (kiln_bone bone = 0; bone < KILN_BONE_COUNT; bone++) {
        if (humanoid->joints[bone] != KILN_NONE) {
            kiln_json_integer(json, kiln_bone_name(bone), humanoid->joints[bone]);
        }
    }
    kiln_json_end_object(json);
    kiln_json_end_object(json);
}

static void put_node(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    const kiln_node *node = &summary->scene->nodes[index];
    kiln_json_string(json, "name", node->name);
    put_index(json, "parent", node->parent);
    put_index(json, "mesh", node->mesh);
    kiln_json_bool(json, "skinned", node->skin != KILN_NONE);
    kiln_json_bool(json, "joint", summary->is_joint[index]);
    kiln_json_bool(json, "camera", node->camera != KILN_NONE);
    kiln_json_bool(json, "light", node->light != KILN_NONE);
    kiln_json_bool(json, "hidden", node->hidden);
    if (node->is_instance) {
        kiln_json_bool(json, "instance", true);
    }
    if (node->outside_scene) {
        kiln_json_bool(json, "outside_scene", true);
    }
    put_extras(json, &node->metadata);
}

static void put_mesh(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    const kiln_mesh *mesh = &summary->scene->meshes[index];
    kiln_json_string(json, "name", mesh->name);
    put_elements(json, &summary->by_mesh[index]);
    kiln_json_bool(json, "normals", mesh->normals);
    kiln_json_bool(json, "tangents", mesh->tangents);
    kiln_json_bool(json, "colors", mesh->colors);
    kiln_json_integer(json, "uv_sets", mesh->uv_set_count);
    kiln_json_integer(json, "influences", mesh->influence_count);
    kiln_json_array(json, "materials");
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        put_index(json, NULL, mesh->primitives[i].material);
    }
    kiln_json_end_array(json);
    kiln_json_array(json, "morphs");
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        kiln_json_string(json, NULL, mesh->morphs[i].name);
    }
    kiln_json_end_array(json);
    kiln_json_array(json, "attributes");
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        if (mesh->attributes[i].morph == KILN_NONE) {
            kiln_json_string(json, NULL, mesh->attributes[i].name);
        }
    }
    kiln_json_end_array(json);
    put_extras(json, &mesh->metadata);
}

static void put_material(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    static const char *const alpha_modes[] = {"opaque", "blend", "mask"};
    const kiln_material split = kiln_split_factors(&summary->scene->materials[index]);
    const kiln_material *material = &split;
    kiln_json_string(json, "name", material->name);
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        const kiln_material_factor *factor = &kiln_material_factors[i];
        if (factor->width == 1) {
            kiln_json_float(json, factor->name, *kiln_factor_of(material, i));
        } else {
            kiln_json_floats(json, factor->name, kiln_factor_of(material, i), factor->width);
        }
    }
    kiln_json_bool(json, "opaque", material->alpha_mode == KILN_ALPHA_OPAQUE);
    kiln_json_bool(json, "double_sided", material->double_sided);
    kiln_json_string(json, "alpha_mode", alpha_modes[material->alpha_mode]);
    kiln_json_bool(json, "unlit", material->unlit);
    put_extras(json, &material->metadata);
    kiln_json_object(json, "textures");
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        if (kiln_texture_of(material, i)->image != KILN_NONE) {
            kiln_json_integer(json, kiln_texture_slots[i].name,
                              kiln_texture_of(material, i)->image);
        }
    }
    kiln_json_end_object(json);
}

static void put_image(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    const kiln_image *image = &summary->scene->images[index];
    kiln_json_string(json, "name", image->name);
    kiln_json_bool(json, "found", image->format != KILN_IMAGE_MISSING);
    if (image->format != KILN_IMAGE_MISSING) {
        kiln_json_string(json, "format", kiln_image_extension(image->format));
        kiln_json_integer(json, "width", image->width);
        kiln_json_integer(json, "height", image->height);
        kiln_json_integer(json, "bytes", image->size);
    }
    put_extras(json, &image->metadata);
}

static void put_clip(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    const kiln_clip *clip = &summary->scene->clips[index];
    kiln_json_string(json, "name", clip->name);
    kiln_json_float(json, "duration", (float)kiln_clip_duration(clip));
    kiln_json_integer(json, "tracks", clip->track_count);
    kiln_json_array(json, "pointers");
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        const kiln_pointer_track *track = &clip->pointer_tracks[i];
        kiln_json_object(json, NULL);
        kiln_json_string(json, "kind", kiln_element_noun(track->kind));
        kiln_json_integer(json, "index", track->index);
        kiln_json_string(json, "path", track->path);
        kiln_json_end_object(json);
    }
    kiln_json_end_array(json);
    put_extras(json, &clip->metadata);
}

static void put_camera(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    const kiln_camera *camera = &summary->scene->cameras[index];
    kiln_json_string(json, "name", camera->name);
    if (camera->orthographic) {
        kiln_json_float(json, "half_height", camera->half_height);
    } else {
        kiln_json_float(json, "vertical_fov", camera->vertical_fov);
    }
    kiln_json_float(json, "aspect", camera->aspect);
    kiln_json_float(json, "near", camera->near_plane);
    kiln_json_float(json, "far", camera->far_plane);
    put_extras(json, &camera->metadata);
}

static void put_light(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    static const char *const kinds[] = {"point", "spot", "directional", "ambient"};
    const kiln_light *light = &summary->scene->lights[index];
    kiln_json_string(json, "name", light->name);
    kiln_json_string(json, "kind", kinds[light->kind]);
    kiln_json_floats(json, "color", light->color, 3);
    kiln_json_float(json, "intensity", light->intensity);
    kiln_json_float(json, "range", light->range);
    put_extras(json, &light->metadata);
}

static void put_variant(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    kiln_json_string(json, "name", summary->scene->variants[index].name);
    put_extras(json, &summary->scene->variants[index].metadata);
}

static void put_subscene(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    kiln_json_string(json, "name", summary->scene->subscenes[index].name);
    kiln_json_bool(json, "default", index == summary->scene->default_subscene);
    put_extras(json, &summary->scene->subscenes[index].metadata);
}

static void put_file(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    kiln_json_string(json, "path", summary->scene->files[index].path);
    kiln_json_bool(json, "found", summary->scene->files[index].found);
}

static void put_warning(kiln_buffer *json, const kiln_summary *summary, uint32_t index)
{
    static const char *const kinds[] = {"missing_file", "broken_reference", "repaired",
                                        "approximated", "dropped"};
    const kiln_warning *warning = &summary->scene->warnings[index];
    kiln_json_string(json, "kind", kinds[warning->kind]);
    kiln_json_string(json, "place", warning->place);
    kiln_json_string(json, "text", warning->text);
    kiln_json_integer(json, "count", warning->count);
}

/* Instances share their names and extras, which can make the JSON far larger than the scene. */
static bool check_text_size(const kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    size_t scene_size = scene->store->budget.used;
    uint64_t size = 0;
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_element_count(scene, kind); i++) {
            const char *extras = kiln_metadata_of(kind, kiln_element_at(scene, kind, i))->extras;
            size += strlen(kiln_element_name(scene, kind, i)) + (extras ? strlen(extras) : 0);
            if (size > scene_size &&
                !kiln_check_expansion(summary->ctx, kiln_in_file(summary->ctx->name),
                                      "the names and extras", size - scene_size, 0)) {
                return false;
            }
        }
    }
    return true;
}

bool kiln_put_summary_json(kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    const struct {
        const char *key;
        uint32_t count;
        void (*put)(kiln_buffer *json, const kiln_summary *summary, uint32_t index);
    } arrays[] = {
        {"nodes", scene->node_count, put_node},
        {"meshes", scene->mesh_count, put_mesh},
        {"materials", scene->material_count, put_material},
        {"textures", scene->image_count, put_image},
        {"clips", scene->clip_count, put_clip},
        {"cameras", scene->camera_count, put_camera},
        {"lights", scene->light_count, put_light},
        {"variants", scene->variant_count, put_variant},
        {"scenes", scene->subscene_count, put_subscene},
        {"files", scene->file_count, put_file},
        {"warnings", scene->warning_count, put_warning},
    };
    if (!check_text_size(summary)) {
        return false;
    }
    kiln_buffer *json = &summary->out;
    kiln_json_object(json, NULL);
    put_totals(json, summary);
    put_storage(json, summary);
    put_humanoid(json, &summary->humanoid);
    for (size_t a = 0; a < KILN_COUNT_OF(arrays); a++) {
        kiln_json_array(json, arrays[a].key);
        for (uint32_t i = 0; i < arrays[a].count; i++) {
            kiln_json_object(json, NULL);
            arrays[a].put(json, summary, i);
            kiln_json_end_object(json);
            if (!kiln_flush_summary(summary)) {
                return false;
            }
        }
        kiln_json_end_array(json);
    }
    kiln_put_text(json, "}\n");
    return true;
}
