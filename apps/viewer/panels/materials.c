/* The inspector's sections on materials, shaders and textures. */
#include "panels/panels.h"

static const float PREVIEW_SIDE = 96;

/* Factors that are shown even while they have their default. */
static const char COMMON_FACTORS[] = "color metallic roughness emissive";

static void draw_factors(viewer *self, const yaml_path *at, const kiln_material *material,
                         bool are_common)
{
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        const kiln_material_factor *row = &kiln_material_factors[i];
        const char *key = kiln_factor_key(i);
        float value[4];
        if (!key || kiln_is_among(kiln_span_of(key), COMMON_FACTORS) != are_common) {
            continue;
        }
        const ui_range range = {fmax(row->min, -1e9), fmin(row->max, 1e9),
                                row->max <= 1 ? 0 : 0.01};
        kiln_written_factor(material, i, value);
        if (row->width >= 3) {
            color_field(self, key, path_with_key(at, key), value);
        } else {
            number_field(self, key, path_with_key(at, key), value[0], range);
        }
    }
}

/* A value that is not given yet starts at what the declaration's initialiser says, or else at 0. */
static void draw_uniform(viewer *self, const yaml_path *at, const kiln_declared_uniform *uniform)
{
    const yaml_path map = path_with_key(at, uniform->width ? "values" : "maps");
    const yaml_path key = path_with_key(&map, uniform->name);
    const tree_node *given = selected_value(&self->world, &key);
    if (!uniform->width) {
        text_field(self, uniform->name, key, "an image's path");
    } else if (kiln_tree_is_flag(given, &(bool){false}) || (uniform->is_flag && !given)) {
        flag_field(self, uniform->name, key, uniform->initial[0] != 0);
    } else if (uniform->is_flag || uniform->is_integer) {
        integer_field(self, uniform->name, key, uniform->initial[0]);
    } else if (given && !kiln_tree_numbers(given, (double[4]){0})) {
        color_field(self, uniform->name, key, (float[4]){0});
    } else {
        numbers_field(self, uniform->name, key, uniform->initial, uniform->width,
                      (ui_range){-1e9, 1e9, 0.01});
    }
}

static void draw_shader(viewer *self, const yaml_path *at, uint32_t material)
{
    const kiln_shading *shading = kiln_shading_of(self->world.scene, material);
    const yaml_path entity_key = PATH_OF("shader");
    kiln_declared_uniform uniforms[32];
    text_field(self, "shader",
               selected_value(&self->world, &entity_key) ? entity_key : path_with_key(at, "shader"),
               "a .glsl file");
    const kiln_shader *shader =
        shading ? &kiln_runtime_of(self->world.scene)->shaders.items[shading->shader] : NULL;
    const size_t count = shader ? kiln_list_uniforms(shader, uniforms, KILN_COUNT_OF(uniforms)) : 0;
    for (size_t i = 0; i < count; i++) {
        ui_push_id(i);
        draw_uniform(self, at, &uniforms[i]);
        ui_pop_id();
    }
}

/* `at` leads from the entity to the material, and `index` is what that has become, or KILN_NONE. */
static void draw_material(viewer *self, const yaml_path *at, uint32_t index)
{
    const world *all = &self->world;
    const kiln_material material = kiln_shown_material(all->scene, index);
    const yaml_path color = path_with_key(at, "color");
    const char *shared = shared_material(all, &color);
    if (shared) {
        ui_text(UI_FAINT, "Changes apply to all users of \"%s\".", shared);
        if (ui_button("Make a copy for this entity")) {
            queue_edit(self, &(field_edit){.action = UNSHARE_MATERIAL, .key = color});
        }
    }
    draw_factors(self, at, &material, true);
    number_field(self, "opacity", path_with_key(at, "opacity"), material.base_color[3], UNIT_RANGE);
    text_field(self, "texture", path_with_key(at, "texture"), "an image's path");
    draw_shader(self, at, index);
    if (ui_subsection("More")) {
        flag_field(self, "unlit", path_with_key(at, "unlit"), material.unlit);
        text_field(self, "normal_map", path_with_key(at, "normal_map"), "an image's path");
        number_field(self, "tiles", path_with_key(at, "tiles"), 1, POSITIVE_RANGE(0.02));
        draw_factors(self, at, &material, false);
    }
}

/* The material on screen in place of one of the model's own, or for KILN_NONE the entity's first.
 */
static uint32_t shown_material(const world *all, uint32_t own)
{
    const kiln_entity *entity = selected_entity(all);
    for (uint32_t i = 0; i < entity->node_count; i++) {
        const uint32_t mesh = all->scene->nodes[entity->first_node + i].mesh;
        for (uint32_t p = 0; mesh != KILN_NONE && p < all->scene->meshes[mesh].primitive_count;
             p++) {
            const uint32_t used = all->scene->meshes[mesh].primitives[p].material;
            if (own == KILN_NONE ||
                (used != KILN_NONE &&
                 strcmp(all->scene->materials[used].name, all->scene->materials[own].name) == 0)) {
                return used;
            }
        }
    }
    return own;
}

void draw_materials(viewer *self)
{
    const world *all = &self->world;
    const kiln_entity *entity = selected_entity(all);
    const kiln_model_summary *model = entity->model;
    const bool is_single = model->material_count <= 1 && !kiln_tree_get(entity->keys, "materials");
    if (is_single || !model->material_count || kiln_tree_get(entity->keys, "material")) {
        const yaml_path at = PATH_OF("material");
        draw_material(self, &at, shown_material(all, KILN_NONE));
        return;
    }
    for (uint32_t i = 0; i < model->material_count; i++) {
        const char *name = all->scene->materials[model->first_material + i].name;
        const yaml_path at = PATH_OF("materials", name);
        ui_push_id(i);
        if (ui_subsection(*name ? name : "(no name)")) {
            ui_push_id(0);
            draw_material(self, &at, shown_material(all, model->first_material + i));
            ui_pop_id();
        }
        ui_pop_id();
    }
}

static bool uses_image(const world *all, uint32_t image)
{
    const kiln_entity *entity = selected_entity(all);
    for (uint32_t i = 0; i < entity->node_count; i++) {
        const uint32_t mesh = all->scene->nodes[entity->first_node + i].mesh;
        for (uint32_t p = 0; mesh != KILN_NONE && p < all->scene->meshes[mesh].primitive_count;
             p++) {
            const uint32_t used = all->scene->meshes[mesh].primitives[p].material;
            for (uint32_t slot = 0; used != KILN_NONE && slot < kiln_texture_slot_count; slot++) {
                if (kiln_texture_of(&all->scene->materials[used], slot)->image == image) {
                    return true;
                }
            }
        }
    }
    return false;
}

void draw_textures(viewer *self)
{
    const kiln_scene *scene = self->world.scene;
    uint32_t first = 0;
    while (first < scene->image_count && !uses_image(&self->world, first)) {
        first++;
    }
    if (first == scene->image_count || !ui_section("Textures", false)) {
        return;
    }
    for (uint32_t i = first; i < scene->image_count; i++) {
        const kiln_image *image = &scene->images[i];
        if (!uses_image(&self->world, i)) {
            continue;
        }
        if (!image->data) {
            ui_text(UI_WARNING, "%s: missing", image->name);
            continue;
        }
        unsigned texture = kiln_gpu_scene_texture(self->uploaded, i);
        float zoom = PREVIEW_SIDE * self->scale / fmaxf((float)image->width, (float)image->height);
        ui_text(UI_PLAIN, "%s: %u \xC3\x97 %u", image->name, image->width, image->height);
        if (texture) {
            ui_picture(texture, zoom * (float)image->width, zoom * (float)image->height);
        }
    }
}
