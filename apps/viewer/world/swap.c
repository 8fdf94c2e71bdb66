/* Putting a freshly loaded scene in the place of a model's last, with all that the user had set. */
#include "world.h"

/* Shorter clips are poses. */
static const double SHORTEST_PLAYED = 0.1;

void release_scene(const world *self, actor *owner)
{
    if (owner->uploaded) {
        self->hooks.release(owner->uploaded);
    }
    kiln_pose_free(owner->pose);
    kiln_scene_free(owner->scene);
    owner->uploaded = NULL;
    owner->pose = NULL;
    owner->scene = NULL;
}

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
static const char *find_spoilt(const actor *owner, const kiln_scene *scene)
{
    const kiln_scene *old = owner->scene;
    for (uint32_t i = 0; i < scene->image_count; i++) {
        const char *name = scene->images[i].name;
        if (!scene->images[i].data && count_images(old, name, true) &&
            count_images(scene, name, false) > count_images(old, name, false)) {
            return name;
        }
    }
    bool has_emptied = count_empty_files(scene) > owner->empty_count;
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

/* Names may repeat, so the old index is tried first. */
static uint32_t find_node_again(const kiln_scene *scene, uint32_t index, const char *name)
{
    return index < scene->node_count && strcmp(scene->nodes[index].name, name) == 0
               ? index
               : kiln_find_node(scene, name);
}

static void carry_over(world *self, actor *owner, const kiln_scene *scene)
{
    const kiln_scene *old = owner->scene;
    for (size_t i = 0; i < owner->edits.count; i++) {
        node_edit *edit = &owner->edits.items[i];
        edit->node = find_node_again(scene, edit->node, edit->name);
    }
    if (self->selected == owner && self->selected_node != KILN_NONE) {
        self->selected_node =
            find_node_again(scene, self->selected_node, old->nodes[self->selected_node].name);
    }
    if (owner->clip != KILN_NONE) {
        const char *name = old->clips[owner->clip].name;
        bool is_in_place =
            owner->clip < scene->clip_count && strcmp(scene->clips[owner->clip].name, name) == 0;
        owner->clip = is_in_place ? owner->clip : kiln_find_clip(scene, name);
    }
}

static void play_first_from(actor *owner, uint32_t first)
{
    for (uint32_t i = first; i < owner->scene->clip_count; i++) {
        if (kiln_clip_duration(&owner->scene->clips[i]) >= SHORTEST_PLAYED) {
            choose_clip(owner, i);
            return;
        }
    }
}

/* Two characters stand side by side, while a chair stays in its room. */
static void make_room(const world *self, actor *added)
{
    kiln_aabb own = actor_reach(added);
    kiln_aabb all = kiln_aabb_empty();
    bool collides = false;
    for (size_t i = 0; i < self->actors.count; i++) {
        const actor *other = self->actors.items[i];
        if (other != added && other->scene) {
            kiln_aabb reach = actor_reach(other);
            double smaller = fmin(kiln_aabb_radius(own), kiln_aabb_radius(reach));
            all = kiln_aabb_union(all, reach);
            collides |= 4 * smaller > fmax(kiln_aabb_radius(own), kiln_aabb_radius(reach)) &&
                        kiln_length(kiln_subtract(kiln_aabb_centre(own), kiln_aabb_centre(reach))) <
                            1.5 * smaller;
        }
    }
    double shift = all.max.x - own.min.x + 0.2 * kiln_aabb_radius(own);
    added->place.position[0] =
        collides && isfinite(shift) && !kiln_runtime_of(added->scene) ? shift : 0;
    pose_actor(added);
}

static bool has_fault(const kiln_scene *scene)
{
    bool found = false;
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        found |= is_fault(scene, &scene->warnings[i]);
    }
    return found;
}

static void print_news(const world *self, const actor *owner, const kiln_scene *scene)
{
    const kiln_scene *old = owner->scene;
    if (old && has_fault(old) && !has_fault(scene) && !owner->error.status) {
        self->hooks.print("%s: is in order again", owner->name);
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

bool swap_scene(world *self, actor *owner, kiln_scene *scene, kiln_error *err)
{
    const char *spoilt = owner->scene && !kiln_runtime_of(scene) ? find_spoilt(owner, scene) : NULL;
    kiln_pose *pose = spoilt ? NULL : kiln_pose_create(scene);
    void *uploaded =
        pose && self->hooks.upload ? self->hooks.upload(self->hooks.user, owner, scene, err) : NULL;
    if (!pose) {
        err->status = spoilt ? KILN_ERROR_IO : KILN_ERROR_LIMIT;
        snprintf(err->message, sizeof err->message, "%s: %s", spoilt ? spoilt : owner->name,
                 spoilt ? "is missing, empty or cut short" : "out of memory");
    }
    if (!pose || (self->hooks.upload && !uploaded)) {
        kiln_pose_free(pose);
        kiln_scene_free(scene);
        return false;
    }
    bool is_first = !owner->scene;
    uint32_t known_clips = is_first ? 0 : owner->scene->clip_count;
    print_news(self, owner, scene);
    bool was_endless = !is_first && runs_endlessly(owner);
    if (!is_first) {
        carry_over(self, owner, scene);
    }
    release_scene(self, owner);
    owner->scene = scene;
    owner->pose = pose;
    owner->uploaded = uploaded;
    owner->load_count++;
    owner->empty_count = count_empty_files(scene);
    if (owner->renewing.scene && kiln_runtime_of(scene)) {
        owner->time = 0;
        owner->steerings.count = 0;
    }
    owner->time = runs_endlessly(owner) ? owner->time : fmin(owner->time, actor_duration(owner));
    owner->is_playing =
        (owner->is_playing || (runs_endlessly(owner) && !was_endless)) && actor_duration(owner) > 0;
    measure_actor(owner);
    if (owner->paths.count > owner->accepted_count) {
        play_first_from(owner, known_clips < scene->clip_count ? known_clips : 0);
        self->arrival_count += !is_first; /* a new clip may leave the picture */
    }
    owner->accepted_count = owner->paths.count;
    if (is_first) {
        make_room(self, owner);
        select_actor(self, owner, KILN_NONE);
        self->arrival_count++;
    }
    return true;
}
