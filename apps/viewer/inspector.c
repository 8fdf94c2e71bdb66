/* The panel's sections on the selected model. */
#include "scene/hierarchy.h"
#include "viewer.h"

static const float PREVIEW_SIDE = 96;

/* These two return whether the model has changed. */
static bool draw_clips(actor *shown)
{
    const kiln_scene *scene = shown->scene;
    bool changed = ui_button(shown->is_playing ? "Pause###play" : "Play ###play");
    if (changed) {
        toggle_playing(shown);
    }
    for (int step = -1; step <= 1; step += 2) {
        ui_same_line();
        if (ui_button(step < 0 ? "|<" : ">|")) {
            step_frames(shown, step);
            changed = true;
        }
    }
    if (!runs_endlessly(shown)) {
        ui_same_line();
        ui_checkbox("loop", &shown->loops);
    }
    if (ui_slider("time", &shown->time, 0, fmax(actor_duration(shown), shown->time), "%.3f s")) {
        shown->is_playing = false;
        changed = true;
    }
    ui_slider("speed", &shown->speed, 0.05, 4, "%.2fx");
    for (uint32_t i = 0; scene->clip_count && i <= scene->clip_count; i++) {
        const char *name = i ? scene->clips[i - 1].name : "(rest pose)";
        if (ui_choice(SIZE_MAX - i, *name ? name : "(no name)", shown->clip == i - 1)) {
            choose_clip(shown, i - 1);
            changed = true;
        }
    }
    return changed;
}

static bool draw_transform(viewer *self, actor *shown)
{
    uint32_t node = self->world.selected_node;
    node_edit *edit = node == KILN_NONE ? NULL : find_edit(shown, node);
    placing value = node == KILN_NONE ? shown->place : placing_of(&shown->pose->local[node]);
    value = edit ? edit->value : value;
    ui_text(UI_FAINT, "%s", node == KILN_NONE ? "The whole model" : shown->scene->nodes[node].name);
    bool changed = ui_drag_three("position", value.position, self->camera.distance / 1000);
    changed |= ui_drag_three("rotation", value.degrees, 0.5);
    changed |= ui_drag_three("scale", value.scale, 0.005);
    bool is_reset = ui_button("Reset");
    if (is_reset && edit) {
        *edit = shown->edits.items[--shown->edits.count];
        measure_actor(shown);
    } else if (node == KILN_NONE) {
        shown->place = is_reset ? (placing){.scale = {1, 1, 1}} : value;
    } else if (changed && !edit_node(shown, node, value)) {
        post_notice(&self->world, "%s: out of memory", shown->name);
    }
    return changed || is_reset;
}

static void draw_branches(world *all, const kiln_hierarchy *hierarchy, uint32_t parent)
{
    for (uint32_t n = hierarchy[parent].first_child; n != KILN_NONE;
         n = hierarchy[n].next_sibling) {
        const kiln_node *node = &all->selected->scene->nodes[n];
        bool is_chosen = all->selected_node == n;
        if (ui_begin_branch(n, *node->name ? node->name : "(no name)",
                            hierarchy[n].first_child != KILN_NONE, &is_chosen)) {
            draw_branches(all, hierarchy, n);
            ui_end_branch();
        }
        if (is_chosen) {
            select_actor(all, all->selected, all->selected_node == n ? KILN_NONE : n);
        }
    }
}

static void draw_tree(world *all)
{
    kiln_arena arena = {.budget = &all->budget};
    const kiln_hierarchy *hierarchy = kiln_build_hierarchy(&arena, all->selected->scene);
    if (hierarchy) {
        draw_branches(all, hierarchy, all->selected->scene->node_count);
    }
    kiln_arena_free(&arena);
}

static void draw_materials(const viewer *self, const actor *shown)
{
    const kiln_scene *scene = shown->scene;
    for (uint32_t i = 0; i < scene->material_count; i++) {
        const kiln_material *material = &scene->materials[i];
        if (kiln_runtime_of(scene) && !kiln_gpu_scene_uses_material(shown->uploaded, i)) {
            continue;
        }
        ui_swatch(material->base_color);
        ui_same_line();
        ui_text(UI_PLAIN, "%s", material->name);
        ui_text(UI_FAINT, "   metallic %.2g, roughness %.2g", material->metallic,
                material->roughness);
    }
    for (uint32_t i = 0; i < scene->image_count; i++) {
        const kiln_image *image = &scene->images[i];
        if (!image->data) {
            ui_text(UI_WARNING, "%s: missing", image->name);
            continue;
        }
        unsigned texture = kiln_gpu_scene_texture(shown->uploaded, i);
        float zoom = PREVIEW_SIDE * self->scale / fmaxf((float)image->width, (float)image->height);
        ui_text(UI_PLAIN, "%s: %u x %u", image->name, image->width, image->height);
        if (texture) {
            ui_picture(texture, zoom * (float)image->width, zoom * (float)image->height);
        }
    }
}

/* By node, because a scene file keeps meshes that its entities have replaced. */
static void draw_counts(const kiln_scene *scene)
{
    size_t meshes = 0;
    size_t vertices = 0;
    size_t triangles = 0;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        if (scene->nodes[n].mesh == KILN_NONE) {
            continue;
        }
        const kiln_mesh *mesh = &scene->meshes[scene->nodes[n].mesh];
        meshes++;
        vertices += mesh->vertex_count;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            triangles += mesh->primitives[i].topology == KILN_TRIANGLES
                             ? mesh->primitives[i].index_count / 3
                             : 0;
        }
    }
    ui_text(UI_FAINT, "%zu triangles, %zu vertices\n%u nodes, %zu with a mesh", triangles, vertices,
            scene->node_count, meshes);
}

void draw_inspector(viewer *self, actor *shown)
{
    const kiln_scene *scene = shown->scene;
    draw_counts(scene);
    bool changed = (scene->clip_count || runs_endlessly(shown)) && ui_section("Animation", true) &&
                   draw_clips(shown);
    changed |= ui_section("Transform", true) && draw_transform(self, shown);
    if (changed) {
        pose_actor(shown);
        self->world.revision++;
    }
    if (ui_section("Nodes", true)) {
        draw_tree(&self->world);
    }
    if (ui_section("Materials and textures", true)) {
        draw_materials(self, shown);
    }
    if (scene->warning_count && ui_section("Warnings", true)) {
        for (uint32_t i = 0; i < scene->warning_count; i++) {
            ui_text(UI_WARNING, "%s", scene->warnings[i].text);
        }
    }
}
