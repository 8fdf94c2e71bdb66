/* Drawing a batch with a built-in program: choosing its variant, and setting its uniforms. */
#include "render/frame.h"
#include "scene/material_table.h"

/* In a blended material, alpha from here up counts as opaque and hides what is behind it. That
 * keeps hair and leaves right without sorting their triangles. */
static const float OPAQUE_ALPHA = 0.98F;

/* Past this, drawing the two sides of faces separately costs too much. */
static const double MANY_TRIANGLES = 1e6;

/* Returns the index of a texture lookup, which slots share if they can; or KILN_NONE if every unit
 * is taken. */
static uint32_t find_lookup(kiln_renderer *renderer, const kiln_texture *map, GLuint texture,
                            render_surface *out)
{
    const float cosine = cosf(map->rotation);
    const float sine = sinf(map->rotation);
    const float rows[8] = {cosine * map->scale[0], sine * map->scale[1],   map->offset[0], 0,
                           -sine * map->scale[0],  cosine * map->scale[1], map->offset[1], 0};
    const uint8_t uv_set = map->uv_set < RENDER_UV_SETS ? (uint8_t)map->uv_set : 0;
    const GLuint sampler = kiln_render_sampler(renderer, map, true);
    uint32_t index = 0;
    for (; index < out->variant.lookup_count; index++) {
        bool is_same = out->textures[index] == texture && out->samplers[index] == sampler &&
                       out->variant.uv_sets[index] == uv_set;
        for (size_t i = 0; i < KILN_COUNT_OF(rows); i++) {
            is_same = is_same && out->uv_transforms[index][i] == rows[i];
        }
        if (is_same) {
            return index;
        }
    }
    if (index == RENDER_MAX_LOOKUPS) {
        return KILN_NONE;
    }
    out->variant.lookup_count++;
    out->variant.uv_sets[index] = uv_set;
    out->textures[index] = texture;
    out->samplers[index] = sampler;
    memcpy(out->uv_transforms[index], rows, sizeof rows);
    return index;
}

static void describe_slot(uint32_t slot, const kiln_texture *map, bool has_alpha, float out[8])
{
    static const float weights[][4] = {
        {0.2126F, 0.7152F, 0.0722F, 0}, {1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}};
    kiln_channel channel = map->channel;
    if (!channel && slot == KILN_MAP_OPACITY && has_alpha) {
        channel = KILN_CHANNEL_ALPHA;
    } else if (!channel && slot != KILN_MAP_METALLIC && slot != KILN_MAP_ROUGHNESS) {
        channel = kiln_texture_slots[slot].gltf_channel;
    }
    for (size_t i = 0; i < 4; i++) {
        out[i] = map->inverted ? -weights[channel][i] : weights[channel][i];
    }
    out[4] = map->inverted;
    out[5] = map->strength;
}

static uint32_t features_of(const kiln_material *material)
{
    if (material->unlit) {
        return WITHOUT_LIGHT;
    }
    uint32_t features = material->clearcoat > 0 ? WITH_CLEARCOAT : 0U;
    features |= material->sheen > 0 ? WITH_SHEEN : 0U;
    features |= material->anisotropy > 0 ? WITH_ANISOTROPY | WITH_TANGENTS : 0U;
    features |= material->iridescence > 0 ? WITH_IRIDESCENCE : 0U;
    features |= material->diffuse_transmission > 0 ? WITH_DIFFUSE_TRANSMISSION : 0U;
    if (material->transmission > 0) {
        features |= WITH_TRANSMISSION | (material->dispersion > 0 ? WITH_DISPERSION : 0U);
    }
    return features;
}

/* A depth pass needs only the maps that give coverage, and nothing of an opaque material. */
static void describe_material(render_frame *frame, const render_item *item, bool is_for_depth)
{
    render_surface *out = &frame->surface;
    const bool tests_alpha =
        !item->material->shader && item->posed->alpha_mode != KILN_ALPHA_OPAQUE;
    out->source = item->posed;
    out->is_for_depth = is_for_depth;
    out->variant = (render_variant){.kind = is_for_depth ? DEPTH_PROGRAM : SHADING_PROGRAM,
                                    .features = tests_alpha ? WITH_ALPHA_TEST : 0U};
    if (is_for_depth && !tests_alpha) {
        return;
    }
    const kiln_material material = kiln_split_factors(item->posed);
    out->variant.features |= is_for_depth ? 0 : features_of(&material);
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        memcpy(out->factors[i], kiln_factor_of(&material, i),
               kiln_material_factors[i].width * sizeof(float));
    }
    for (uint32_t i = 0; i < (is_for_depth ? KILN_MAP_OPACITY + 1 : kiln_texture_slot_count); i++) {
        const render_texture *texture = item->material->textures[i];
        const kiln_texture *map = kiln_texture_of(&material, i);
        if (!texture) {
            continue;
        }
        uint32_t lookup = find_lookup(frame->renderer, map, texture->name, out);
        out->variant.lookups[i] = lookup == KILN_NONE ? 0 : (uint8_t)(lookup + 1);
        out->variant.features |= kiln_texture_slots[i].uses_tangents ? WITH_TANGENTS : 0U;
        describe_slot(i, map, texture->has_alpha, out->slots[i]);
        kiln_context *ctx = frame->renderer->ctx;
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), material.name,
                        lookup == KILN_NONE,
                        "the material \"%.200s\" has more than the %d textures that can be shown",
                        material.name, RENDER_MAX_LOOKUPS);
    }
}

static render_variant variant_of(const render_frame *frame, const render_item *item)
{
    const kiln_mesh *mesh = &item->instance->model->scene->meshes[item->mesh];
    const kiln_primitive *primitive = &mesh->primitives[item->primitive];
    render_variant variant = frame->surface.variant;
    variant.features |= item->deformed_by;
    if (frame->surface.is_for_depth) {
        return variant;
    }
    variant.channel = (uint8_t)frame->view->channel;
    variant.features |= mesh->normals ? WITH_NORMALS : 0U;
    const uint32_t uses_tangents = variant.features & WITH_TANGENTS;
    variant.features &= ~(uint32_t)WITH_TANGENTS;
    if (mesh->tangents && !(primitive->missing_streams & KILN_MISSING_TANGENTS)) {
        variant.features |= uses_tangents;
    }
    variant.features |= primitive->topology == KILN_TRIANGLES ? 0U : WITHOUT_LIGHT;
    if (variant.channel || variant.features & WITHOUT_LIGHT) {
        /* An unlit colour is shown as it is, unless it must match the light of a panorama. */
        variant.features |= frame->view->environment ? 0U : WITH_EXACT_COLOR;
        variant.features &= ~(uint32_t)WITH_TRANSMISSION;
        return variant;
    }
    if (frame->lighting.count) {
        bool is_only_sun = frame->lighting.count == 1 && frame->lighting.has_sun;
        variant.features |= is_only_sun ? WITH_ONLY_SUN : WITH_LIGHTS;
    }
    variant.features |= frame->shadows.has_local ? WITH_LOCAL_SHADOWS : 0U;
    variant.cascade_count = (uint8_t)frame->shadows.cascade_count;
    return variant;
}

static void set_lighting(const render_frame *frame)
{
    const render_lighting *lighting = &frame->lighting;
    const kiln_gpu_environment *environment = lighting->environment;
    const bool is_parallel = frame->view->camera.orthographic;
    float eye[4] = {[3] = (float)!is_parallel};
    kiln_vec3_store_floats(kiln_column(&frame->view->camera_to_world, is_parallel ? 2 : 3), eye);
    glUniform4fv(kiln_render_uniform(frame, "eye"), 1, eye);
    glUniform1f(kiln_render_uniform(frame, "exposure"), (float)exp2(frame->view->exposure));
    glUniform3f(kiln_render_uniform(frame, "environment_size"), (float)environment->height,
                1.0F / (float)environment->width, 1.0F / (float)environment->height);
    glUniformMatrix3fv(kiln_render_uniform(frame, "world_to_environment"), 1, GL_FALSE,
                       lighting->world_to_environment);
    glUniform3fv(kiln_render_uniform(frame, "specular_tint"), 1, lighting->specular_tint);
    glUniform3fv(kiln_render_uniform(frame, "diffuse_tint"), 1, lighting->diffuse_tint);
    glUniform3fv(kiln_render_uniform(frame, "ambient"), 1, lighting->ambient);
    glUniform1i(kiln_render_uniform(frame, "light_count"), (GLint)lighting->count);
    glUniform4fv(kiln_render_uniform(frame, "lights"), 5 * (GLsizei)lighting->count,
                 (const void *)lighting->lights);
    kiln_render_bind_texture(ENVIRONMENT_UNIT, environment->texture, 0);
    kiln_render_bind_texture(BACKDROP_UNIT, frame->renderer->target.backdrop, 0);
}

static void set_shadows(const render_frame *frame)
{
    const render_shadows *shadows = &frame->shadows;
    glUniformMatrix4fv(kiln_render_uniform(frame, "world_to_sun"), 1, GL_FALSE,
                       shadows->world_to_sun);
    glUniform3fv(kiln_render_uniform(frame, "cascades"), (GLsizei)shadows->cascade_count,
                 shadows->cascades[0]);
    glUniform1f(kiln_render_uniform(frame, "cascade_side"), shadows->cascade_side);
    glUniform3fv(kiln_render_uniform(frame, "local_tiles"), 1, shadows->local_tiles);
    glUniform2fv(kiln_render_uniform(frame, "shadow_texel_size"), 1, shadows->texel_size);
    kiln_render_bind_texture(SHADOW_UNIT, frame->renderer->depth_maps[SHADOW_ATLAS].texture, 0);
}

static void set_material(const render_frame *frame, render_pass pass)
{
    const render_surface *surface = &frame->surface;
    const kiln_material *material = surface->source;
    float range[2] = {pass == DEPTH_PASS ? 0.5F : OPAQUE_ALPHA, 2};
    bool blends = material->alpha_mode == KILN_ALPHA_BLEND && pass > OPAQUE_PASS;
    if (material->alpha_mode == KILN_ALPHA_MASK) {
        range[0] = material->alpha_cutoff;
    } else if (blends) {
        range[0] = 1e-3F;
        range[1] = pass == BLEND_PASS ? OPAQUE_ALPHA : 2;
    }
    glUniform2fv(kiln_render_uniform(frame, "alpha_range"), 1, range);
    glUniform1f(kiln_render_uniform(frame, "blends"), blends);
    glUniform4fv(kiln_render_uniform(frame, "factors"), (GLsizei)kiln_material_factor_count,
                 surface->factors[0]);
    glUniform4fv(kiln_render_uniform(frame, "slots"), 2 * (GLsizei)kiln_texture_slot_count,
                 surface->slots[0]);
    glUniform4fv(kiln_render_uniform(frame, "uv_transforms"), 2 * surface->variant.lookup_count,
                 surface->uv_transforms[0]);
    for (GLuint i = 0; i < surface->variant.lookup_count; i++) {
        kiln_render_bind_texture(i, surface->textures[i], surface->samplers[i]);
    }
}

static bool use_material(render_frame *frame, const render_item *item, render_pass pass)
{
    bool is_new = frame->surface.source != item->posed || !frame->program;
    if (is_new) {
        describe_material(frame, item, pass == DEPTH_PASS);
    }
    const render_variant variant = variant_of(frame, item);
    GLuint program = kiln_render_program(frame->renderer, &variant);
    if (!program) {
        return false;
    }
    if (program != frame->program) {
        is_new = true;
        glUseProgram(frame->program = program);
        glUniformMatrix4fv(kiln_render_uniform(frame, "world_to_clip"), 1, GL_FALSE,
                           frame->world_to_clip);
        if (pass != DEPTH_PASS) {
            set_lighting(frame);
            set_shadows(frame);
        }
    }
    if (is_new && (pass != DEPTH_PASS || variant.features & WITH_ALPHA_TEST)) {
        set_material(frame, pass);
    }
    return true;
}

/* Backs lie a little deeper, because SketchUp writes each side of a wall as a face of its own. */
static void draw_side(const render_frame *frame, render_batch batch, bool is_back)
{
    glCullFace(is_back ? GL_FRONT : GL_BACK);
    glPolygonOffset(is_back ? 0.25F : 0, is_back ? 16 : 0);
    kiln_render_draw_batch(frame, batch);
}

static void draw_sides(const render_frame *frame, render_batch batch, render_pass pass)
{
    if (batch.first->material->is_single_sided || pass == FRONT_GLASS_PASS) {
        draw_side(frame, batch, false);
    } else if (pass == BACK_GLASS_PASS) {
        draw_side(frame, batch, true);
    } else if (pass == OPAQUE_PASS && frame->triangle_count > MANY_TRIANGLES) {
        glDisable(GL_CULL_FACE);
        draw_side(frame, batch, false);
        glEnable(GL_CULL_FACE);
    } else {
        draw_side(frame, batch, pass == BLEND_PASS);
        draw_side(frame, batch, pass != BLEND_PASS);
    }
}

bool kiln_render_surface(render_frame *frame, render_batch batch, render_pass pass)
{
    const render_item *item = batch.first;
    const kiln_mesh *mesh = &item->instance->model->scene->meshes[item->mesh];
    if (!use_material(frame, item, pass)) {
        return false;
    }
    kiln_render_bind_batch(frame, batch);
    if (pass == DEPTH_PASS || mesh->primitives[item->primitive].topology != KILN_TRIANGLES) {
        kiln_render_draw_batch(frame, batch);
    } else {
        draw_sides(frame, batch, pass);
    }
    return true;
}

void kiln_render_start_pass(render_frame *frame, render_pass pass)
{
    frame->program = 0;
    glEnable(GL_DEPTH_TEST);
    glDepthMask(pass != BLEND_PASS);
    kiln_render_switch(GL_BLEND, pass > OPAQUE_PASS);
    kiln_render_switch(GL_CULL_FACE, pass != DEPTH_PASS);
    kiln_render_switch(GL_POLYGON_OFFSET_FILL, pass != DEPTH_PASS);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
}

bool kiln_render_use(render_frame *frame, render_program_kind kind)
{
    frame->program = kiln_render_program(frame->renderer, &(render_variant){.kind = (uint8_t)kind});
    glUseProgram(frame->program);
    return frame->program != 0;
}
