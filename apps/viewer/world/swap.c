/* Putting a freshly loaded scene in the place of the last one. */
#include "world/world.h"

static bool is_empty(const kiln_file_use *file)
{
    return file->found && kiln_os_state_of(file->path).size == 0;
}

static uint32_t count_empty_files(const kiln_scene *scene)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->file_count; i++) {
        count += is_empty(&scene->files[i]);
    }
    return count;
}

/* Names may repeat. */
static uint32_t count_images(const kiln_scene *scene, const char *name, bool has_data)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->image_count; i++) {
        count +=
            (scene->images[i].data != NULL) == has_data && strcmp(scene->images[i].name, name) == 0;
    }
    return count;
}

/* A load only warns of a texture or material library that is half written or gone. Returns the name
 * of one that was sound before, or NULL. */
static const char *find_spoilt_file(const world *self, const kiln_scene *scene)
{
    const kiln_scene *old = self->scene;
    for (uint32_t i = 0; i < scene->image_count; i++) {
        const char *name = scene->images[i].name;
        if (!scene->images[i].data && count_images(old, name, true) &&
            count_images(scene, name, false) > count_images(old, name, false)) {
            return name;
        }
    }
    bool has_emptied = count_empty_files(scene) > self->empty_count;
    for (uint32_t k = 0; k < scene->file_count; k++) {
        const kiln_file_use *file = &scene->files[k];
        bool is_lost = !file->found || (has_emptied && is_empty(file));
        for (uint32_t i = 0; is_lost && i < old->file_count; i++) {
            if (old->files[i].found && strcmp(old->files[i].path, file->path) == 0) {
                return old->files[i].path;
            }
        }
    }
    return NULL;
}

bool has_spoilt_file(const world *self, const kiln_scene *scene, kiln_error *err)
{
    const kiln_outline *outline = kiln_outline_of(scene);
    if (!self->document.path && outline->model_error.status && !self->outline->model_error.status) {
        *err = outline->model_error;
        return true;
    }
    const char *spoilt = shows_scene_file(self) ? NULL : find_spoilt_file(self, scene);
    if (spoilt) {
        err->status = KILN_ERROR_IO;
        snprintf(err->message, sizeof err->message, "%s: is missing, empty or cut short", spoilt);
    }
    return spoilt != NULL;
}

static bool has_fault(const world *self, const kiln_scene *scene)
{
    bool found = false;
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        found |= is_fault(self, &scene->warnings[i]);
    }
    return found;
}

static void print_new_warnings(const world *self, const kiln_scene *scene)
{
    const kiln_scene *old = self->scene;
    if (old && self->load_count && has_fault(self, old) && !has_fault(self, scene) &&
        !self->error.status && !self->is_newly_opened) {
        self->hooks.print("%s: is in order again", document_name(&self->document));
    }
    for (uint32_t k = 0; k < scene->warning_count; k++) {
        bool is_new = true;
        for (uint32_t i = 0; old && i < old->warning_count; i++) {
            is_new = is_new && strcmp(old->warnings[i].text, scene->warnings[k].text) != 0;
        }
        if (is_new) {
            self->hooks.print("%s: warning: %s", scene->warnings[k].place, scene->warnings[k].text);
        }
    }
}

/* The node is found again by its name, among those of the selected entity's model. */
static uint32_t find_selected_node(const world *self, const char *name)
{
    const kiln_entity *entity = selected_entity(self);
    for (uint32_t i = 0; name && entity && i < entity->node_count; i++) {
        if (strcmp(self->scene->nodes[entity->first_node + i].name, name) == 0) {
            return entity->first_node + i;
        }
    }
    return KILN_NONE;
}

bool swap_scene(world *self, kiln_scene *scene, unsigned renewals, kiln_error *err)
{
    kiln_aabb *mesh_bounds = kiln_measure_meshes(scene);
    kiln_pose *pose = mesh_bounds ? kiln_pose_create(scene) : NULL;
    if (!pose) {
        kiln_report_no_memory(document_name(&self->document), self->opts.limits.memory, err);
    }
    if (!pose ||
        (self->hooks.upload && !self->hooks.upload(self->hooks.user, scene, renewals, err))) {
        kiln_pose_free(pose);
        kiln_scene_free(scene);
        return false;
    }
    print_new_warnings(self, scene);
    kiln_scene *old = self->scene;
    const char *node_name =
        self->selected_node == KILN_NONE ? NULL : old->nodes[self->selected_node].name;
    kiln_pose_free(self->pose);
    self->scene = scene;
    self->outline = kiln_outline_of(scene);
    self->pose = pose;
    self->mesh_bounds = mesh_bounds;
    self->empty_count = count_empty_files(scene);
    self->has_preview = false;
    self->load_count++;
    self->scene_count++;
    resolve_selection(self);
    self->selected_node = find_selected_node(self, node_name);
    kiln_scene_free(old);
    measure_world(self);
    return true;
}
