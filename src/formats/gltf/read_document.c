/* What belongs to the file as a whole: its copyright, VRM's joint table, and the document block,
 * which records what carried extensions need. */
#include "formats/gltf/reader.h"
#include "scene/store.h"

static bool name_joint(gltf_reader *gltf, const char *name, const kiln_json *bone)
{
    double node = kiln_gltf_number((gltf_item){.json = bone}, "node", -1);
    if (!name || !*name || node < 0 || node >= kiln_gltf_count(gltf, GLTF_NODES)) {
        return true;
    }
    kiln_node *joint = &gltf->scene->nodes[gltf->remap[GLTF_NODES][(size_t)node]];
    joint->humanoid_bone = kiln_scene_text(gltf->scene, kiln_span_of(name));
    return joint->humanoid_bone != NULL;
}

/* VRM 0 lists the joints in an array, and VRM 1 by name in an object. */
static bool read_humanoid(gltf_reader *gltf)
{
    static const char *const extensions[] = {"VRM", "VRMC_vrm_animation", "VRMC_vrm"};
    bool ok = true;
    for (size_t e = 0; e < KILN_COUNT_OF(extensions); e++) {
        gltf_item avatar = kiln_gltf_extension((gltf_item){.json = gltf->document}, extensions[e]);
        const kiln_json *bones =
            kiln_gltf_inside(kiln_gltf_inside(avatar, "humanoid"), "humanBones").json;
        for (size_t i = 0; ok && i < kiln_json_length(bones); i++) {
            ok = name_joint(gltf, kiln_gltf_text((gltf_item){.json = &bones->items[i]}, "bone"),
                            &bones->items[i]);
        }
        for (size_t i = 0; ok && i < kiln_json_member_count(bones); i++) {
            ok = name_joint(gltf, bones->items[i].key, &bones->items[i]);
        }
    }
    return ok;
}

/* All of them if an extension needs their order, or else those that no material uses. */
static bool keep_textures(gltf_block *block)
{
    gltf_reader *gltf = block->gltf;
    bool keeps_order = gltf->needs & GLTF_NEEDS(IMAGE);
    kiln_json_array(&block->json, "@textures");
    for (uint32_t i = 0; i < kiln_gltf_count(gltf, GLTF_TEXTURES); i++) {
        if ((keeps_order || gltf->remap[GLTF_TEXTURES][i] == KILN_NONE) &&
            !kiln_gltf_keep_whole_texture(block, kiln_gltf_item(gltf, GLTF_TEXTURES, i))) {
            return false;
        }
    }
    kiln_json_end_optional(&block->json, ']');
    kiln_json_array(&block->json, "@samplers");
    for (uint32_t i = 0; i < kiln_gltf_count(gltf, GLTF_SAMPLERS); i++) {
        if (keeps_order || gltf->remap[GLTF_SAMPLERS][i] == KILN_NONE) {
            kiln_gltf_keep_sampler(block, NULL, kiln_gltf_item(gltf, GLTF_SAMPLERS, i).json);
        }
    }
    kiln_json_end_optional(&block->json, ']');
    return true;
}

static void keep_order(gltf_block *block, unsigned needs)
{
    static const gltf_list lists[GLTF_ORDERED_KIND_COUNT] = {
        [KILN_ELEMENT_NODE] = GLTF_NODES,          [KILN_ELEMENT_MESH] = GLTF_MESHES,
        [KILN_ELEMENT_SKIN] = GLTF_SKINS,          [KILN_ELEMENT_MATERIAL] = GLTF_MATERIALS,
        [KILN_ELEMENT_IMAGE] = GLTF_IMAGES,        [KILN_ELEMENT_CAMERA] = GLTF_CAMERAS,
        [KILN_ELEMENT_LIGHT] = GLTF_LIGHT_LIST,    [KILN_ELEMENT_CLIP] = GLTF_ANIMATIONS,
        [KILN_ELEMENT_VARIANT] = GLTF_VARIANT_LIST};
    const gltf_reader *gltf = block->gltf;
    kiln_json_integer(&block->json, "@ordered", needs & (GLTF_NEEDS_ORDER | GLTF_NEEDS_DATA));
    kiln_json_array(&block->json, "@order");
    for (unsigned kind = 0; kind < GLTF_ORDERED_KIND_COUNT; kind++) {
        kiln_json_array(&block->json, NULL);
        for (uint32_t i = 0; needs >> kind & 1 && i < kiln_gltf_count(gltf, lists[kind]); i++) {
            uint32_t index = gltf->remap[lists[kind]][i];
            kiln_gltf_keep_ref(block, NULL, (kiln_element_kind)kind,
                               index == GLTF_EMPTY ? KILN_NONE : index, true);
        }
        kiln_json_end_array(&block->json);
    }
    kiln_json_end_array(&block->json);
}

static bool is_left_to_extensions(const gltf_reader *gltf, gltf_list list, uint32_t index)
{
    return gltf->remap[list][index] != GLTF_USED_BY_SCENE;
}

static bool mark_view(gltf_reader *gltf, gltf_item holder)
{
    gltf_item view;
    bool ok = kiln_gltf_follow(gltf, holder, "bufferView", GLTF_VIEWS, &view);
    if (view.json) {
        gltf->remap[GLTF_VIEWS][view.index] = GLTF_USED_BY_EXTENSION;
    }
    return ok;
}

static bool keep_accessors(gltf_block *block)
{
    gltf_reader *gltf = block->gltf;
    kiln_json_array(&block->json, "@accessors");
    for (uint32_t i = 0; i < kiln_gltf_count(gltf, GLTF_ACCESSORS); i++) {
        gltf_item accessor = kiln_gltf_item(gltf, GLTF_ACCESSORS, i);
        gltf_item sparse = kiln_gltf_inside(accessor, "sparse");
        if (!is_left_to_extensions(gltf, GLTF_ACCESSORS, i)) {
            continue;
        }
        if (!mark_view(gltf, accessor) || !mark_view(gltf, kiln_gltf_inside(sparse, "indices")) ||
            !mark_view(gltf, kiln_gltf_inside(sparse, "values"))) {
            return false;
        }
        kiln_json_object(&block->json, NULL);
        kiln_json_integer(&block->json, "index", i);
        kiln_json_put(&block->json, "accessor", accessor.json);
        kiln_json_end_object(&block->json);
    }
    kiln_json_end_optional(&block->json, ']');
    return true;
}

static bool keep_views(gltf_block *block)
{
    gltf_reader *gltf = block->gltf;
    kiln_json_array(&block->json, "@views");
    for (uint32_t i = 0; i < kiln_gltf_count(gltf, GLTF_VIEWS); i++) {
        gltf_item view = kiln_gltf_item(gltf, GLTF_VIEWS, i);
        kiln_span bytes;
        size_t stride = 0;
        size_t target = 0;
        if (!is_left_to_extensions(gltf, GLTF_VIEWS, i)) {
            continue;
        }
        if (!kiln_gltf_view_bytes(gltf, view, &bytes) ||
            !kiln_gltf_size(gltf, view, "byteStride", &stride) ||
            !kiln_gltf_size(gltf, view, "target", &target)) {
            return false;
        }
        kiln_json_object(&block->json, NULL);
        kiln_json_integer(&block->json, "index", i);
        kiln_json_integer(&block->json, "byteStride", (uint32_t)stride);
        kiln_json_integer(&block->json, "target", (uint32_t)target);
        kiln_gltf_keep_bytes(block, "bytes", bytes.data, bytes.size);
        kiln_gltf_keep_attachments(block, view.json);
        kiln_json_end_object(&block->json);
    }
    kiln_json_end_optional(&block->json, ']');
    return true;
}

/* A file may also declare an extension that no object has, as a flag or for use in a pointer. */
static void keep_extension_lists(gltf_block *block)
{
    const gltf_reader *gltf = block->gltf;
    const kiln_json *used = kiln_json_member(gltf->document, "extensionsUsed");
    const kiln_json *required = kiln_json_member(gltf->document, "extensionsRequired");
    kiln_json_object(&block->json, "@needs");
    for (size_t i = 0; i < gltf->carried.count; i++) {
        kiln_json_integer(&block->json, gltf->carried.items[i].name, gltf->carried.items[i].needs);
        block->carries = true;
    }
    kiln_json_end_optional(&block->json, '}');
    kiln_json_array(&block->json, "@declared");
    for (size_t i = 0; i < kiln_json_length(used); i++) {
        const char *name = kiln_json_text(&used->items[i]);
        if (*name && kiln_gltf_extension_info(name).handling <= GLTF_CARRIED &&
            kiln_table_get(&gltf->carried_by_name, kiln_span_of(name)) == KILN_NONE) {
            kiln_json_string(&block->json, NULL, name);
        }
    }
    kiln_json_end_optional(&block->json, ']');
    kiln_json_array(&block->json, "@required");
    for (size_t i = 0; i < kiln_json_length(required); i++) {
        const char *name = kiln_json_text(&required->items[i]);
        if (kiln_gltf_extension_info(name).handling < GLTF_STORAGE) {
            kiln_json_string(&block->json, NULL, name);
        }
    }
    kiln_json_end_optional(&block->json, ']');
}

bool kiln_gltf_read_document(gltf_reader *gltf)
{
    gltf_item asset = kiln_gltf_inside((gltf_item){.json = gltf->document}, "asset");
    const char *copyright = kiln_gltf_text(asset, "copyright");
    if (*copyright) {
        gltf->scene->copyright = kiln_scene_text(gltf->scene, kiln_span_of(copyright));
    }
    if ((*copyright && !gltf->scene->copyright) || !read_humanoid(gltf)) {
        return false;
    }
    gltf_block block = kiln_gltf_begin_block(gltf);
    kiln_gltf_keep_object(&block, "asset", asset.json);
    kiln_gltf_keep_object(&block, "@buffer", kiln_json_at(gltf->lists[GLTF_BUFFERS], 0));
    kiln_gltf_keep_extensions(&block, gltf->document);
    unsigned needs = gltf->needs;
    if (!keep_textures(&block) ||
        (needs & GLTF_NEEDS_DATA && (!keep_accessors(&block) || !keep_views(&block)))) {
        return false;
    }
    if (needs) {
        keep_order(&block, needs);
    }
    keep_extension_lists(&block);
    kiln_gltf_set_other_size(&gltf->sizes, gltf->stored_size + gltf->image_file_size);
    kiln_gltf_keep_bytes(&block, "@sizes", &gltf->sizes, sizeof gltf->sizes);
    return kiln_gltf_end_block(&block, kiln_json_member(gltf->document, "extras"),
                               &gltf->scene->metadata);
}
