/* A scene file's top level. */
#include "base/numbers.h"
#include "base/suggest.h"
#include "formats/yaml/reader.h"
#include "formats/yaml/yaml.h"
#include "scene/material.h"
#include "scene/store.h"

enum { VERSION, BACKGROUND, SKY, AMBIENT, SHADOWS, DURATION, MUSIC, MATERIALS, PREFABS, ENTITIES };

static const char *const KEYS[] = {"meshkiln", "background", "sky",   "ambient",
                                   "shadows",  "duration",   "music", "materials",
                                   "prefabs",  "entities",   NULL};

/* The key may come anywhere, and be written as in JSON. */
bool kiln_yaml_recognises(kiln_span start)
{
    while (start.size) {
        kiln_span line = kiln_span_trim(kiln_take_line(&start));
        line = kiln_span_trim(kiln_span_from(line, kiln_span_starts(line, "{")));
        if (kiln_span_starts(line, "meshkiln:") || kiln_span_starts(line, "\"meshkiln\":")) {
            kiln_take_until(&line, ':');
            line = kiln_span_trim(line);
            return line.size && kiln_is_digit(line.data[0]);
        }
    }
    return false;
}

uint32_t kiln_yaml_look_up(const scene_library *library, const char *name, char suggestion[96])
{
    enum { MAX_OFFERED = 1000 };
    uint32_t index = kiln_table_get(&library->by_name, kiln_span_of(name));
    kiln_suggestion best = {.typed = name};
    for (size_t i = 0; index == KILN_NONE && i < kiln_tree_size(library->map) && i < MAX_OFFERED;
         i++) {
        kiln_offer(&best, kiln_tree_entry(library->map, i).key->text);
    }
    memcpy(suggestion, best.text, sizeof best.text);
    return index;
}

uint32_t kiln_yaml_find_named(scene_reader *r, const tree_node *name, const char *what,
                              const void *names, size_t stride, uint32_t count)
{
    enum { MAX_OFFERED = 1000, OFFER_COST = 64 };
    kiln_suggestion best = {.typed = name->text};
    const char *each = NULL;
    r->generated += count;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&each, (const char *)names + i * stride, sizeof each);
        if (strcmp(each, name->text) == 0) {
            return i;
        }
    }
    for (uint32_t i = 0; i < count && i < MAX_OFFERED; i++) {
        memcpy(&each, (const char *)names + i * stride, sizeof each);
        kiln_offer(&best, each);
        r->generated += OFFER_COST;
    }
    kiln_warn_about(r->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_tree_place(&r->file, name),
                    name->text, 1, "the model has no %s \"%.200s\"%s", what, name->text, best.text);
    return KILN_NONE;
}

bool kiln_yaml_charge(scene_reader *r, const tree_node *place, uint64_t bytes)
{
    r->generated += bytes;
    return kiln_check_expansion(
        r->ctx, place ? kiln_tree_place(&r->file, place) : kiln_in_file(r->ctx->name),
        "the entities", r->generated, r->runtime->stored_size);
}

bool kiln_yaml_find_file(scene_reader *r, const tree_node *name, const char *what,
                         const char **path)
{
    kiln_external_files *external_files = &r->reader->external_files;
    kiln_path_search *search = &external_files->search;
    const char *written = kiln_path_with_slashes(search->arena, kiln_span_of(name->text));
    *path = written && search->folder
                ? kiln_resolve_path(search, search->folder, kiln_span_of(written))
                : NULL;
    return written && !search->failed &&
           (*path || kiln_note_missing(external_files, kiln_tree_place(&r->file, name), what,
                                       kiln_span_of(name->text)));
}

bool kiln_yaml_read_image(scene_reader *r, tree_entry entry, uint32_t *out)
{
    return !entry.value ||
           (kiln_tree_is(&r->file, entry, TREE_TEXT, "the path of an image") &&
            kiln_find_image(&r->reader->external_files, kiln_tree_place(&r->file, entry.key), NULL,
                            kiln_span_of(entry.value->text), out));
}

bool kiln_yaml_add_sound(scene_reader *r, tree_entry entry, uint32_t node)
{
    enum { PATH, VOLUME, LOOP, OFFSET, REACH, LOOKUP_COST = 4096 };
    const char *const names[] = {
        "file", "volume", "loop", "offset", node == KILN_NONE ? NULL : "reach", NULL};
    tree_entry keys[KILN_COUNT_OF(names)] = {0};
    kiln_sound sound = {.node = node, .volume = 1, .reach = 10, .loops = true};
    if (!entry.value) {
        return true;
    }
    if (entry.value->kind == TREE_TEXT) {
        keys[PATH] = entry;
    } else if (!kiln_tree_pick(&r->file, entry, node == KILN_NONE ? "music" : "a sound", names,
                               keys)) {
        return false;
    }
    if (!keys[PATH].value || keys[PATH].value->kind != TREE_TEXT) {
        return kiln_tree_refuse(&r->file, entry, "the path of a sound, or a map with a \"file\"");
    }
    if (!kiln_tree_number(&r->file, keys[VOLUME], 0, 10, &sound.volume) ||
        !kiln_tree_flag(&r->file, keys[LOOP], &sound.loops) ||
        !kiln_tree_number(&r->file, keys[OFFSET], -INFINITY, INFINITY, &sound.offset) ||
        !kiln_tree_number(&r->file, keys[REACH], 1e-6, INFINITY, &sound.reach) ||
        !kiln_yaml_charge(r, entry.key, LOOKUP_COST) ||
        !kiln_yaml_find_file(r, keys[PATH].value, "sound", &sound.path)) {
        return false;
    }
    if (!sound.path) {
        return true;
    }
    sound.path = kiln_span_copy(kiln_scene_arena(r->scene), kiln_span_of(sound.path));
    return sound.path && kiln_add_file_use(r->scene, sound.path, true) &&
           KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->sounds, sound);
}

static bool start_library(scene_reader *r, tree_entry entry, scene_library *out)
{
    out->map = entry.value;
    for (uint32_t i = 0; i < kiln_tree_size(entry.value); i++) {
        uint32_t *slot = kiln_table_at(&r->ctx->scratch, &out->by_name,
                                       kiln_span_of(kiln_tree_entry(entry.value, i).key->text));
        if (!slot) {
            return false;
        }
        *slot = i;
    }
    return kiln_tree_is(&r->file, entry, TREE_MAP, "a map, with a name before each");
}

static bool read_sky(scene_reader *r, tree_entry entry, kiln_environment *out)
{
    static const char *const keys[] = {"top", "horizon", "bottom", NULL};
    float colors[3][4] = {{0.25F, 0.48F, 0.85F}, {0.8F, 0.88F, 0.95F}, {0.35F, 0.33F, 0.3F}};
    tree_entry given[3] = {0};
    if (entry.value->kind == TREE_TEXT) {
        out->sky = KILN_PANORAMA_SKY;
        return kiln_yaml_read_image(r, entry, &out->sky_image);
    }
    out->sky = KILN_GRADIENT_SKY;
    bool ok = kiln_tree_pick(&r->file, entry, "the sky", keys, given);
    for (size_t i = 0; ok && i < 3; i++) {
        ok = kiln_tree_color(&r->file, given[i], colors[i]);
        memcpy(out->sky_colors[i], colors[i], sizeof out->sky_colors[i]);
    }
    return ok;
}

static bool read_ambient(scene_reader *r, tree_entry entry, kiln_environment *out)
{
    float color[4] = {0};
    double level = 0;
    bool is_level = kiln_word_to_double(kiln_span_of(entry.value->text), &level, &(bool){false});
    bool ok = is_level ? kiln_tree_number(&r->file, entry, 0, INFINITY, &level)
                       : kiln_tree_color(&r->file, entry, color);
    out->has_ambient = true;
    for (size_t i = 0; ok && i < 3; i++) {
        out->ambient[i] = (float)(is_level ? level : kiln_to_linear(color[i]));
    }
    return ok;
}

/* Settings that the file omits are inherited from the first scene among its models. */
static bool read_environment(scene_reader *r, const tree_entry *keys, kiln_environment *out)
{
    float background[4] = {out->background[0], out->background[1], out->background[2]};
    bool has_shadows = !out->no_shadows;
    bool ok = kiln_tree_color(&r->file, keys[BACKGROUND], background) &&
              kiln_tree_flag(&r->file, keys[SHADOWS], &has_shadows) &&
              (!keys[SKY].value || read_sky(r, keys[SKY], out)) &&
              (!keys[AMBIENT].value || read_ambient(r, keys[AMBIENT], out));
    memcpy(out->background, background, sizeof out->background);
    out->has_background |= keys[BACKGROUND].value != NULL;
    out->no_shadows = !has_shadows;
    return ok;
}

/* The version comes first, because a later one will have keys that are unknown here. */
static bool check_version(const scene_reader *r)
{
    const tree_node *root = r->file.root;
    for (size_t i = 0; i < kiln_tree_size(root); i++) {
        tree_entry entry = kiln_tree_entry(root, i);
        int64_t version = 0;
        if (strcmp(entry.key->text, KEYS[VERSION]) != 0) {
            continue;
        }
        if (!kiln_word_to_integer(kiln_span_of(entry.value->text), &version) || version < 1) {
            return kiln_tree_refuse(&r->file, entry, "the format's version, 1");
        }
        return version <= KILN_SCENE_VERSION ||
               kiln_fail(r->ctx, KILN_ERROR_UNSUPPORTED, kiln_tree_place(&r->file, entry.key),
                         "is a scene of version %lld, which needs a newer meshkiln",
                         (long long)version);
    }
    return kiln_fail(r->ctx, KILN_ERROR_FORMAT, kiln_in_file(r->ctx->name),
                     "is no scene, since it has no line \"meshkiln: 1\"");
}

/* An outline points into the tree, which must then last as long as the scene. */
static bool parse(scene_reader *r)
{
    kiln_arena *arena = r->mode.keeps_outline ? kiln_scene_arena(r->scene) : &r->ctx->scratch;
    kiln_span text = r->reader->bytes;
    bool is_decoded = r->mode.path || r->mode.loose_model_opts;
    if (!(is_decoded || kiln_tree_decode(r->ctx, &r->ctx->scratch, r->ctx->name, text, &text)) ||
        !kiln_tree_parse(r->ctx, arena, text, &r->file)) {
        return false;
    }
    r->runtime->stored_size = text.size;
    if (r->mode.keeps_outline) {
        const kiln_outline outline = {.text = r->file.text, .root = r->file.root};
        r->runtime->outline = r->outline = kiln_duplicate(arena, &outline, 1, sizeof outline);
    }
    return r->outline || !r->mode.keeps_outline;
}

static bool read_scene(scene_reader *r)
{
    tree_entry keys[KILN_COUNT_OF(KEYS)] = {0};
    bool ok =
        r->runtime && parse(r) && check_version(r) &&
        kiln_tree_pick(&r->file, (tree_entry){r->file.root, r->file.root}, "a scene", KEYS, keys) &&
        start_library(r, keys[MATERIALS], &r->materials) &&
        start_library(r, keys[PREFABS], &r->prefabs) && kiln_yaml_check_prefabs(r);
    for (size_t i = 0; ok && i < kiln_tree_size(r->materials.map); i++) {
        tree_entry entry = kiln_tree_entry(r->materials.map, i);
        ok = kiln_tree_is(&r->file, entry, TREE_MAP, "a map of keys and values") &&
             kiln_yaml_read_material(r, entry, entry.key->text, &(uint32_t){KILN_NONE});
    }
    if (!ok || !kiln_yaml_read_entities(r, keys[ENTITIES]) || !kiln_yaml_resolve_aims(r) ||
        !kiln_yaml_add_sound(r, keys[MUSIC], KILN_NONE)) {
        return false;
    }
    r->runtime->duration = kiln_natural_duration(r->runtime);
    return read_environment(r, keys, &r->runtime->environment) &&
           kiln_tree_number(&r->file, keys[DURATION], 0.1, 3600, &r->runtime->duration);
}

bool kiln_yaml_read(kiln_reader *reader)
{
    scene_reader r = {.reader = reader,
                      .ctx = reader->ctx,
                      .scene = reader->scene,
                      .runtime = kiln_start_runtime(reader->scene),
                      .library = {.reader = reader}};
    if (!reader->origin->outer) {
        r.mode = reader->origin->model_cache->document;
    }
    bool ok = read_scene(&r);
    for (size_t i = 0; i < r.made_models.count; i++) {
        kiln_scene_free(r.made_models.items[i]);
    }
    return ok;
}
