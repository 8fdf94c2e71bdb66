/* Guessing which nearby images belong to which material, from their names. */
#include "io/textures/names.h"

#include "image/image.h"
#include "scene/material.h"
#include "scene/material_table.h"

enum { MAX_DEPTH_BELOW_MODEL = 3 };

typedef struct candidate {
    const char *path;
    kiln_texture_name name;
    bool is_local; /* beside the model or in a texture folder, rather than in just any subfolder */
    bool is_claimed; /* by a material that its name fits */
} candidate;

/* Why an image's set fits a material, from the weakest reason to the strongest. */
typedef enum fit {
    NO_FIT,
    NAMED_AS_MODEL,
    NAMED_AS_MESH,
    ENDS_WITH_MATERIAL,
    NAMED_AS_MATERIAL,
    NAMED_AS_MODEL_AND_MATERIAL,
    NAMED_AS_OWN_IMAGE
} fit;

typedef struct material_keys {
    const char *material;
    const char *unnumbered; /* without the ".001" that Blender gives a copy */
    const char *mesh;
    const char *image; /* the set of a map that it has, found or not */
    bool has_color;
} material_keys;

typedef struct guesser {
    kiln_external_files *files;
    kiln_arena *scratch;
    const char *model;               /* its key */
    KILN_LIST(candidate) candidates; /* the nearest first */
    kiln_table neighbours;           /* the keys of the other models beside the model */
} guesser;

static bool add_neighbour(guesser *self, kiln_span path)
{
    const char *key = kiln_name_key(self->scratch, kiln_path_stem(path));
    uint32_t *slot =
        key ? kiln_table_at(self->scratch, &self->neighbours, kiln_span_of(key)) : NULL;
    if (slot && kiln_is_among(kiln_path_extension(path), "obj fbx dae gltf glb md5mesh") &&
        strcmp(key, self->model) != 0) {
        *slot = 0;
    }
    return slot != NULL;
}

/* Whether the set's name starts with that of another model, to which it then belongs. */
static bool is_of_another_model(const guesser *self, const char *set)
{
    for (size_t size = 1; size <= strlen(set); size++) {
        if ((!set[size] || set[size] == ' ') &&
            kiln_table_get(&self->neighbours, (kiln_span){set, size}) != KILN_NONE) {
            return true;
        }
    }
    return false;
}

/* In "textures/Body/normal.png" the folder names the set. */
static bool add_candidate(guesser *self, const kiln_tree_file *file, bool is_local)
{
    kiln_span path = kiln_span_of(file->path);
    candidate found = {.path = file->path, .is_local = is_local};
    if (!kiln_is_among(kiln_path_extension(path), KILN_IMAGE_EXTENSIONS)) {
        return file->depth || add_neighbour(self, path);
    }
    if (!kiln_parse_texture_name(self->scratch, kiln_path_stem(path), &found.name)) {
        return false;
    }
    if (!*found.name.set && file->depth) {
        kiln_span folder = kiln_path_folder(path);
        folder.size--;
        found.name.set = kiln_name_key(self->scratch, kiln_path_file_name(folder));
    }
    return found.name.set && KILN_APPEND(self->scratch, &self->candidates, found);
}

/* `root` may be NULL. */
static bool add_folder(guesser *self, const char *root, uint32_t max_depth, bool is_local)
{
    kiln_path_search *search = &self->files->search;
    const kiln_folder_tree *tree = root ? kiln_files_below(search, root, max_depth) : NULL;
    for (size_t i = 0; tree && i < tree->files.count; i++) {
        if (!add_candidate(self, &tree->files.items[i], is_local)) {
            return false;
        }
    }
    return !search->failed;
}

static bool find_candidates(guesser *self)
{
    kiln_path_search *search = &self->files->search;
    bool ok = true;
    for (size_t i = 0; ok && i < search->extra_folder_count; i++) {
        const char *root =
            kiln_path_as_folder(self->scratch, kiln_span_of(search->extra_folders[i]));
        ok = root && add_folder(self, root, KILN_MAX_TREE_DEPTH, true);
    }
    if (!search->folder) {
        return ok;
    }
    ok = ok && add_folder(self, search->folder, 0, true);
    for (size_t i = 0; ok && i < kiln_nearby_folder_count; i++) {
        const char *name = kiln_nearby_folders[i];
        bool is_parent = strcmp(name, "../") == 0;
        ok = add_folder(self, kiln_resolve_folder(search, search->folder, name),
                        is_parent ? 0 : MAX_DEPTH_BELOW_MODEL, !is_parent);
    }
    return ok && add_folder(self, search->folder, MAX_DEPTH_BELOW_MODEL, false);
}

static bool find_keys(guesser *self, const kiln_material *material, uint32_t mesh,
                      material_keys *out)
{
    const kiln_scene *scene = self->files->scene;
    kiln_span name = kiln_span_of(material->name);
    kiln_span ending = kiln_path_extension(name);
    kiln_texture_name image = {.set = ""};
    for (uint32_t slot = 0; !*image.set && slot < kiln_texture_slot_count; slot++) {
        uint32_t index = kiln_texture_of(material, slot)->image;
        if (index != KILN_NONE &&
            !kiln_parse_texture_name(
                self->scratch, kiln_path_stem(kiln_span_of(scene->images[index].name)), &image)) {
            return false;
        }
    }
    *out = (material_keys){
        .material = kiln_name_key(self->scratch, name),
        .unnumbered =
            kiln_name_key(self->scratch,
                          ending.size && kiln_is_digit(*ending.data) ? kiln_path_stem(name) : name),
        .mesh = kiln_name_key(self->scratch, kiln_span_of(scene->meshes[mesh].name)),
        .image = image.set,
        .has_color = kiln_has_image(scene, material, KILN_MAP_BASE_COLOR),
    };
    return out->material && out->unnumbered && out->mesh;
}

static fit fit_of(const guesser *self, const material_keys *keys, const char *set_key)
{
    kiln_span set = kiln_span_of(set_key);
    size_t rest = 0;
    if (kiln_keys_equal(set, keys->image)) {
        return NAMED_AS_OWN_IMAGE;
    }
    if (keys->has_color && *keys->image) {
        return NO_FIT; /* maps of another set would not line up with the colour */
    }
    if (kiln_key_ends_with(set, keys->material, &rest) ||
        kiln_key_ends_with(set, keys->unnumbered, &rest)) {
        if (kiln_keys_equal((kiln_span){set.data, rest}, self->model)) {
            return NAMED_AS_MODEL_AND_MATERIAL;
        }
        /* "Material.001" leaves only a number, which ends many names. */
        if (!rest || *keys->unnumbered) {
            return rest ? ENDS_WITH_MATERIAL : NAMED_AS_MATERIAL;
        }
    }
    if (kiln_keys_equal(set, self->model)) {
        return NAMED_AS_MODEL;
    }
    return kiln_keys_equal(set, keys->mesh) ? NAMED_AS_MESH : NO_FIT;
}

/* Returns the key of the set that fits best; or NULL if none does, or two fit equally. */
static const char *choose_set(const guesser *self, const material_keys *keys)
{
    const char *chosen = NULL;
    fit best = NO_FIT;
    bool is_tied = false;
    for (size_t i = 0; i < 2 * self->candidates.count; i++) {
        const kiln_texture_name *name = &self->candidates.items[i / 2].name;
        const char *set = i % 2 ? name->whole : name->set;
        fit own = fit_of(self, keys, set);

        /* "rusty_metal.png" can be the colour of "rusty metal", but "oak_rough" is no "rough". */
        if ((i % 2 || name->is_other) && own <= ENDS_WITH_MATERIAL && own != NAMED_AS_MODEL) {
            continue;
        }
        if (own > best) {
            chosen = set;
            best = own;
            is_tied = false;
        } else if (own == best && own == ENDS_WITH_MATERIAL) {
            is_tied |= !kiln_keys_equal(kiln_span_of(set), chosen);
        }
    }
    return is_tied ? NULL : chosen;
}

/* Returns the key of the only set near the model that no material claims; or NULL. Images with a
 * role are preferred to those without, which may be pictures of the model. */
static const char *only_free_set(const guesser *self)
{
    for (size_t pass = 0; pass < 2; pass++) {
        const char *only = NULL;
        for (size_t i = 0; i < self->candidates.count; i++) {
            const candidate *image = &self->candidates.items[i];
            bool has_role = image->name.role && !image->name.is_initial;
            if (!image->is_local || image->is_claimed || image->name.is_other ||
                (!pass && !has_role) || is_of_another_model(self, image->name.set)) {
                continue;
            }
            if (only && strcmp(only, image->name.set) != 0) {
                return NULL;
            }
            only = image->name.set;
        }
        if (only) {
            return only;
        }
    }
    return NULL;
}

static bool is_in_set(const char *key, const char *set)
{
    return strcmp(key, set) == 0 || kiln_keys_equal(kiln_span_of(key), set);
}

/* `role` is NULL for the image whose whole name is the set's, which is its colour. */
static bool has_role_in_set(const candidate *image, const kiln_texture_role *role, const char *set)
{
    if (!*set && !image->is_local) {
        return false;
    }
    if (role) {
        return image->name.role == role && is_in_set(image->name.set, set);
    }
    return is_in_set(image->name.role ? image->name.whole : image->name.set, set);
}

static bool has_image_named(const kiln_scene *scene, const kiln_material *material,
                            const char *path)
{
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        uint32_t image = kiln_texture_of(material, slot)->image;
        if (image != KILN_NONE && scene->images[image].data &&
            kiln_span_is(kiln_path_file_name(kiln_span_of(path)), scene->images[image].name)) {
            return true;
        }
    }
    return false;
}

/* Appends the image's name to `*names` if the material took it. */
static bool try_image(guesser *self, uint32_t material, const kiln_texture_role *role,
                      const char *path, const char **names)
{
    const kiln_scene *scene = self->files->scene;
    kiln_material before = scene->materials[material];
    if (has_image_named(scene, &before, path)) {
        return true; /* the model gives it another role */
    }
    if (!kiln_attach_image(self->files, material, role, path, false)) {
        return false;
    }
    for (uint32_t i = 0; i < role->map_count; i++) {
        uint32_t slot = role->maps[i].slot;
        if (kiln_texture_of(&before, slot)->image !=
            kiln_texture_of(&scene->materials[material], slot)->image) {
            *names =
                kiln_format_text(self->scratch, "%s%s%s=%.*s", *names, **names ? ", " : "",
                                 role->name, KILN_SHOW(kiln_path_file_name(kiln_span_of(path))));
            break;
        }
    }
    return *names != NULL;
}

static bool attach_set(guesser *self, uint32_t material, const char *set)
{
    kiln_context *ctx = self->files->ctx;
    const char *names = "";
    for (uint32_t r = 0; r <= kiln_texture_role_count; r++) {
        const kiln_texture_role *role = r < kiln_texture_role_count ? &kiln_texture_roles[r] : NULL;
        for (size_t i = 0; i < self->candidates.count; i++) {
            candidate *image = &self->candidates.items[i];
            if (!has_role_in_set(image, role, set)) {
                continue;
            }
            image->is_claimed = true;
            if (!try_image(self, material, role ? role : &kiln_texture_roles[0], image->path,
                           &names)) {
                return false;
            }
        }
    }
    if (*names) {
        const char *name = self->files->scene->materials[material].name;
        kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), name, 1,
                        "guessed for \"%.100s\": %.600s", name, names);
    }
    return true;
}

/* The last index stands for the primitives that have no material. */
static bool guess_for(guesser *self, uint32_t index, uint32_t count, const char *set)
{
    uint32_t material = index < count ? index : kiln_add_default_material(self->files);
    return material != KILN_NONE && attach_set(self, material, set);
}

bool kiln_guess_textures(kiln_external_files *files)
{
    kiln_context *ctx = files->ctx;
    const kiln_scene *scene = files->scene;
    if (!scene->mesh_count) {
        return true;
    }
    guesser self = {.files = files, .scratch = &ctx->scratch};
    self.model = kiln_name_key(self.scratch, files->search.stem);
    uint32_t *meshes = kiln_find_mapped_meshes(files);
    if (!self.model || !meshes || !find_candidates(&self)) {
        return false;
    }
    kiln_material absent = kiln_material_default();
    absent.name = "";
    uint32_t count = scene->material_count;
    bool has_color = false;
    size_t open_count = 0;
    for (uint32_t i = 0; i <= count; i++) {
        material_keys keys;
        if (meshes[i] == KILN_NONE) {
            continue;
        }
        if (!find_keys(&self, i < count ? &scene->materials[i] : &absent, meshes[i], &keys)) {
            return false;
        }
        const char *set = choose_set(&self, &keys);
        if (set && !guess_for(&self, i, count, set)) {
            return false;
        }
        has_color |= set || keys.has_color;
        meshes[i] = set || keys.has_color ? KILN_NONE : meshes[i];
        open_count += meshes[i] != KILN_NONE;
    }
    /* Where some materials have textures, the others are more likely plain on purpose. */
    const char *set = open_count && !has_color ? only_free_set(&self) : NULL;
    for (uint32_t i = 0; set && i <= count; i++) {
        if (meshes[i] != KILN_NONE && !guess_for(&self, i, count, set)) {
            return false;
        }
    }
    if (!set && !has_color) {
        kiln_warn(ctx, KILN_WARNING_MISSING_FILE, kiln_in_file(ctx->name),
                  "no texture could be guessed: %s",
                  open_count ? "no image's name fits a material; try --texture-path or --texture"
                             : "the meshes have no UVs");
    }
    return true;
}
