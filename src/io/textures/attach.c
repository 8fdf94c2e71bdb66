/* Attaching images that the model does not name. */
#include "io/textures/textures.h"

#include "base/os/os.h"
#include "image/maps.h"
#include "scene/material.h"
#include "scene/material_table.h"
#include "scene/store.h"

#define MAP(slot, channel)                                                                         \
    {                                                                                              \
        KILN_MAP_##slot, KILN_CHANNEL_##channel, false                                             \
    }
#define INVERTED(slot, channel)                                                                    \
    {                                                                                              \
        KILN_MAP_##slot, KILN_CHANNEL_##channel, true                                              \
    }

const kiln_texture_role kiln_texture_roles[] = {
    {"base_color",
     "basecolor basecolour albedo diffuse color colour col diff dif alb base bc d c "
     "albedotransparency basecoloralpha basecoloropacity diffusecolor",
     1,
     {MAP(BASE_COLOR, AUTO)}},
    {"opacity", "opacity alpha opac transparency cutout", 1, {MAP(OPACITY, AUTO)}},
    {"orm",
     "orm arm occlusionroughnessmetallic occlusionroughnessmetalness aoroughnessmetallic",
     3,
     {MAP(OCCLUSION, RED), MAP(ROUGHNESS, GREEN), MAP(METALLIC, BLUE)}},
    {"metallic_roughness",
     "metallicroughness roughnessmetallic metalroughness metalrough mr",
     2,
     {MAP(ROUGHNESS, GREEN), MAP(METALLIC, BLUE)}},
    {"roughness", "roughness rough rgh r", 1, {MAP(ROUGHNESS, AUTO)}},
    {"metallic", "metallic metalness metalic metal met m", 1, {MAP(METALLIC, AUTO)}},
    {"occlusion", "occlusion ambientocclusion ao occ mixedao", 1, {MAP(OCCLUSION, AUTO)}},
    {"rma", "rma", 3, {MAP(ROUGHNESS, RED), MAP(METALLIC, GREEN), MAP(OCCLUSION, BLUE)}},
    {"mra", "mra mrao", 3, {MAP(METALLIC, RED), MAP(ROUGHNESS, GREEN), MAP(OCCLUSION, BLUE)}},
    {"metallic_smoothness",
     "metallicsmoothness metallicgloss",
     2,
     {MAP(METALLIC, RED), INVERTED(ROUGHNESS, ALPHA)}},
    {"mask_map",
     "maskmap",
     3,
     {MAP(METALLIC, RED), MAP(OCCLUSION, GREEN), INVERTED(ROUGHNESS, ALPHA)}},
    {"glossiness", "glossiness gloss smoothness", 1, {INVERTED(ROUGHNESS, AUTO)}},
    {"normal_gl", "normalgl normalopengl normalogl norgl nrmgl", 1, {MAP(NORMAL, AUTO)}},
    {"normal", "normal normals nor norm nrm nml nm n local", 1, {MAP(NORMAL, AUTO)}},
    {"normal_dx", "normaldx normaldirectx nordx nrmdx", 1, {INVERTED(NORMAL, AUTO)}},
    {"bump", "bump height displacement disp h", 1, {MAP(BUMP, AUTO)}},
    {"emissive", "emissive emission emit emissivecolor glow e", 1, {MAP(EMISSIVE, AUTO)}},
    {"specular", "specular spec s", 1, {MAP(SPECULAR, AUTO)}},
};
const uint32_t kiln_texture_role_count = KILN_COUNT_OF(kiln_texture_roles);

/* A role is also known by its suffixes, and every texture slot is a role. */
static bool find_role(const char *name, kiln_texture_role *out)
{
    kiln_span given = kiln_span_of(name ? name : "");
    for (uint32_t i = 0; i < kiln_texture_role_count; i++) {
        *out = kiln_texture_roles[i];
        if (kiln_span_is_nocase(given, out->name) ||
            (given.size > 1 && kiln_is_among(given, out->suffixes))) {
            return true;
        }
    }
    for (uint32_t i = KILN_MAP_COUNT; i < kiln_texture_slot_count; i++) {
        const kiln_texture_slot *slot = &kiln_texture_slots[i];
        *out = (kiln_texture_role){
            slot->name,
            "",
            1,
            {{i, slot->gltf_channel == KILN_CHANNEL_ALPHA ? KILN_CHANNEL_AUTO : slot->gltf_channel,
              false}}};
        if (kiln_span_is_nocase(given, slot->name)) {
            return true;
        }
    }
    return false;
}

bool kiln_is_texture_role(const char *role)
{
    kiln_texture_role found;
    return find_role(role, &found);
}

/* Materials cannot flip a normal map's green, or take occlusion from any channel but red. */
static bool needs_own_image(kiln_role_map map)
{
    return (map.slot == KILN_MAP_NORMAL && map.inverted) ||
           (map.slot == KILN_MAP_OCCLUSION && map.channel > KILN_CHANNEL_RED);
}

static bool derive_image(kiln_external_files *files, kiln_role_map map, uint32_t *image)
{
    kiln_context *ctx = files->ctx;
    const uint32_t key[] = {KILN_NONE, *image, map.slot, map.channel};
    uint32_t *known = kiln_table_at_copy(&ctx->scratch, &files->images, KILN_KEY_OF(key));
    if (!known || *known != KILN_NONE) {
        *image = known ? *known : KILN_NONE;
        return known != NULL;
    }
    kiln_image source = files->scene->images[*image];
    kiln_pixels pixels;
    if (!kiln_image_decode(ctx, &source, &pixels)) {
        return false;
    }
    if (!pixels.rgba) {
        *image = KILN_NONE;
        return true;
    }
    if (map.slot == KILN_MAP_NORMAL) {
        kiln_copy_channel(&pixels, KILN_CHANNEL_GREEN, true, &pixels, 1);
    }
    for (size_t c = 0; map.slot == KILN_MAP_OCCLUSION && c < 3; c++) {
        kiln_copy_channel(&pixels, map.channel, false, &pixels, c);
    }
    for (size_t i = 0; i < kiln_pixel_count(&pixels); i++) {
        pixels.rgba[4 * i + 3] = UINT8_MAX;
    }
    kiln_span file;
    const char *name = kiln_format_text(&ctx->scratch, "%.*s_%s.png",
                                        KILN_SHOW(kiln_path_stem(kiln_span_of(source.name))),
                                        map.inverted ? "gl" : "occlusion");
    bool ok = name && kiln_encode_png(&ctx->scratch, &pixels, &file) &&
              kiln_embed_image(files, kiln_in_file(ctx->name), kiln_span_of(name), file, known);
    kiln_pixels_release(&ctx->scratch, &pixels);
    *image = *known;
    return ok;
}

/* A map multiplies the factor of the same name, which without a map held the whole value. */
static void reset_factor(kiln_material *material, uint32_t slot)
{
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        const kiln_material_factor *factor = &kiln_material_factors[i];
        bool is_match = strcmp(factor->name, kiln_texture_slots[slot].name) == 0;
        for (uint32_t c = 0; is_match && c < factor->width && c < 3; c++) {
            kiln_factor_in(material, i)[c] = 1;
        }
    }
    if (strcmp(kiln_texture_slots[slot].name, "sheen_color") == 0) {
        material->sheen = 1;
    }
    if (slot == KILN_MAP_OPACITY) {
        material->base_color[3] = 1;
        material->alpha_mode = material->alpha_mode ? material->alpha_mode : KILN_ALPHA_BLEND;
    }
}

static bool is_filled(const kiln_scene *scene, const kiln_material *material, uint32_t slot)
{
    uint32_t image = kiln_texture_of(material, slot)->image;
    if (image != KILN_NONE && scene->images[image].data) {
        return true;
    }
    return slot == KILN_MAP_BUMP && kiln_has_image(scene, material, KILN_MAP_NORMAL);
}

static bool set_map(kiln_external_files *files, uint32_t index, kiln_role_map map, uint32_t image)
{
    if (needs_own_image(map)) {
        if (!derive_image(files, map, &image)) {
            return false;
        }
        map = (kiln_role_map){.slot = map.slot};
    }
    if (image == KILN_NONE) {
        return true;
    }
    kiln_material *material = &files->scene->materials[index];
    kiln_texture *texture = kiln_texture_in(material, map.slot);
    const kiln_texture *color = &material->maps[KILN_MAP_BASE_COLOR];
    kiln_texture *opacity = &material->maps[KILN_MAP_OPACITY];
    if (texture == color && color->image != KILN_NONE && opacity->image == color->image) {
        opacity->image = image; /* it stands for the base colour's own alpha */
    }
    /* A set of maps shares one tiling, which the base colour may already have. */
    if (texture->image == KILN_NONE && color->image != KILN_NONE) {
        *texture = *color;
        texture->metadata = (kiln_metadata){0};
        texture->strength = 1;
    }
    texture->image = image;
    texture->channel = map.channel;
    texture->inverted = map.inverted;
    reset_factor(material, map.slot);
    return true;
}

bool kiln_attach_image(kiln_external_files *files, uint32_t material, const kiln_texture_role *role,
                       const char *path, bool replaces)
{
    const kiln_scene *scene = files->scene;
    for (uint32_t i = 0; i < role->map_count; i++) {
        uint32_t image = KILN_NONE;
        if (!replaces && is_filled(scene, &scene->materials[material], role->maps[i].slot)) {
            continue;
        }
        if (!kiln_read_image_file(files, path, &image) ||
            (scene->images[image].data && !set_map(files, material, role->maps[i], image))) {
            return false;
        }
    }
    return true;
}

bool kiln_needs_default_material(const kiln_scene *scene)
{
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const kiln_mesh *mesh = &scene->meshes[m];
        for (uint32_t i = 0; mesh->uv_set_count && i < mesh->primitive_count; i++) {
            if (mesh->primitives[i].material == KILN_NONE) {
                return true;
            }
        }
    }
    return false;
}

uint32_t kiln_add_default_material(kiln_external_files *files)
{
    kiln_scene *scene = files->scene;
    uint32_t material = kiln_add_material(scene, "default");
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        kiln_mesh *mesh = &scene->meshes[m];
        for (uint32_t i = 0; mesh->uv_set_count && i < mesh->primitive_count; i++) {
            uint32_t *own = &mesh->primitives[i].material;
            *own = *own == KILN_NONE ? material : *own;
        }
    }
    return material;
}

uint32_t *kiln_find_mapped_meshes(kiln_external_files *files)
{
    const kiln_scene *scene = files->scene;
    size_t count = (size_t)scene->material_count + 1;
    uint32_t *meshes = kiln_alloc(&files->ctx->scratch, count, sizeof *meshes);
    if (!meshes) {
        return NULL;
    }
    memset(meshes, 0xFF, count * sizeof *meshes);
    for (uint32_t m = scene->mesh_count; m--;) {
        const kiln_mesh *mesh = &scene->meshes[m];
        for (uint32_t i = 0; mesh->uv_set_count && i < mesh->primitive_count; i++) {
            uint32_t material = mesh->primitives[i].material;
            meshes[material < scene->material_count ? material : scene->material_count] = m;
        }
    }
    return meshes;
}

static bool matches(const char *pattern, const char *name)
{
    return !pattern || strcmp(pattern, name) == 0 || kiln_os_matches(pattern, name);
}

static bool check_request(kiln_external_files *files, const kiln_attached_texture *request,
                          kiln_texture_role *role)
{
    kiln_context *ctx = files->ctx;
    const kiln_path_search *search = &files->search;
    if (!request->path || !find_role(request->role, role)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "a texture needs a path, and a role such as base_color or normal");
    }
    kiln_place place = kiln_in_file(request->path);
    if (search->confine && !kiln_fs_is_inside(search->files, request->path, search->confine)) {
        return kiln_fail(ctx, KILN_ERROR_IO, place,
                         "is not a file in \"%.200s\", to which reading is confined",
                         search->confine);
    }
    if (!kiln_fs_is_file(search->files, request->path)) {
        return kiln_fail(ctx, KILN_ERROR_IO, place, "cannot read: there is no such texture file");
    }
    uint32_t image = KILN_NONE;
    if (!kiln_read_image_file(files, request->path, &image)) {
        return false;
    }
    return files->scene->images[image].data ||
           kiln_fail(ctx, KILN_ERROR_FORMAT, place,
                     "is unreadable, or no whole " KILN_IMAGE_FORMAT_NAMES " image");
}

/* With several inputs, the material may be another file's. */
static bool report_no_match(kiln_external_files *files, const char *pattern, bool one_of_several)
{
    enum { MAX_SHOWN = 8 };
    kiln_context *ctx = files->ctx;
    const kiln_scene *scene = files->scene;
    const char *names = scene->material_count ? "" : "none";
    for (uint32_t i = 0; names && i < scene->material_count && i <= MAX_SHOWN; i++) {
        names = kiln_format_text(&ctx->scratch, i < MAX_SHOWN ? "%s%s\"%.60s\"" : "%s%s...", names,
                                 i ? ", " : "", scene->materials[i].name);
    }
    const char *text =
        names ? kiln_format_text(&ctx->scratch,
                                 "has no material \"%.200s\" to attach a texture to; it has %s",
                                 pattern, names)
              : NULL;
    if (text && one_of_several) {
        kiln_warn(ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(ctx->name), "%s", text);
        return true;
    }
    return text && kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name), "%s", text);
}

static bool attach_request(kiln_external_files *files, const kiln_attached_texture *request,
                           bool one_of_several)
{
    kiln_context *ctx = files->ctx;
    const kiln_scene *scene = files->scene;
    kiln_texture_role role;
    if (!check_request(files, request, &role)) {
        return false;
    }
    if (matches(request->material, "default") && kiln_needs_default_material(scene) &&
        kiln_add_default_material(files) == KILN_NONE) {
        return false;
    }
    const uint32_t *meshes = kiln_find_mapped_meshes(files);
    if (!meshes) {
        return false;
    }
    bool has_match = false;
    bool has_uvs = false;
    for (uint32_t i = 0; i < scene->material_count; i++) {
        if (!matches(request->material, scene->materials[i].name)) {
            continue;
        }
        has_match = true;
        has_uvs |= meshes[i] != KILN_NONE;
        if (meshes[i] != KILN_NONE && !kiln_attach_image(files, i, &role, request->path, true)) {
            return false;
        }
    }
    if (request->material && !has_match) {
        return report_no_match(files, request->material, one_of_several);
    }
    if (!has_uvs) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "\"%.200s\" is not attached, because its meshes have no UVs", request->path);
    }
    return true;
}

bool kiln_attach_textures(kiln_external_files *files, const kiln_load_opts *opts,
                          bool one_of_several)
{
    bool has_only_clips = one_of_several && !files->scene->mesh_count;
    for (size_t i = 0; !has_only_clips && i < opts->texture_count; i++) {
        if (!attach_request(files, &opts->textures[i], one_of_several)) {
            return false;
        }
    }
    return true;
}
