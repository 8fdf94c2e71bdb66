/* What `info` and the small-file options report of a scene's glTF source. */
#include "formats/gltf/gltf.h"
#include "formats/gltf/preserved.h"
#include "scene/attributes.h"
#include "scene/store.h"

#include <meshkiln/sizes.h>

static void add_mesh(const kiln_mesh *mesh, kiln_sizes *out)
{
    out->indices += (uint64_t)mesh->index_count * (mesh->vertex_count <= UINT16_MAX ? 2 : 4);
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        bool is_morph = kiln_attributes[stream.kind].holder == KILN_IN_MORPH;
        *(is_morph ? &out->morphs : &out->vertices) += (uint64_t)stream.count * stream.size;
    }
}

static void add_clip(const kiln_scene *scene, const kiln_clip *clip, kiln_sizes *out)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        out->animation += track->key_count * sizeof(float) * (1 + kiln_track_width(scene, track));
    }
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        const kiln_pointer_track *track = &clip->pointer_tracks[i];
        out->animation += track->key_count * sizeof(float) * (1 + track->width);
    }
}

static bool is_from_gltf(const kiln_scene *scene)
{
    return scene->source_format && kiln_get_format_info(scene->source_format)->can_quantize;
}

/* The sizes are the last bytes of each document block. */
bool kiln_get_sizes(const kiln_scene *scene, kiln_sizes *out)
{
    *out = (kiln_sizes){0};
    const kiln_preserved *block = scene->metadata.preserved;
    if (block && !block->next && is_from_gltf(scene)) {
        memcpy(out, (const char *)block->data + block->size - sizeof *out, sizeof *out);
        return true;
    }
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        add_mesh(&scene->meshes[i], out);
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        add_clip(scene, &scene->clips[i], out);
    }
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        out->animation += 16 * sizeof(float) * scene->skins[i].joint_count;
    }
    for (uint32_t i = 0; i < scene->image_count; i++) {
        out->images += scene->images[i].size;
    }
    return false;
}

void kiln_gltf_set_other_size(kiln_sizes *sizes, uint64_t total)
{
    uint64_t known = sizes->images + sizes->vertices + sizes->indices + sizes->morphs +
                     sizes->animation + sizes->json;
    sizes->other = total > known ? total - known : 0;
}

bool kiln_gltf_list_carried(kiln_arena *arena, const kiln_scene *scene, const char ***names,
                            size_t *count)
{
    KILN_LIST(const char *) list = {0};
    for (const kiln_preserved *block = scene->metadata.preserved; block; block = block->next) {
        const kiln_json *json = kiln_json_parse(arena, kiln_span_of(block->data),
                                                GLTF_MAX_BLOCK_DEPTH, &(kiln_json_error){0});
        const kiln_json *needs = kiln_json_member(json, "@needs");
        if (!json || !KILN_RESERVE(arena, &list, kiln_json_member_count(needs))) {
            return false;
        }
        for (size_t i = 0; i < kiln_json_member_count(needs); i++) {
            list.items[list.count++] = needs->items[i].key;
        }
    }
    *names = list.items;
    *count = list.count;
    return true;
}
