/* Saving the world as a scene file, which names the models' files and copies nothing from them. */
#include "base/encoding.h"
#include "base/numbers.h"
#include "base/output.h"
#include "camera.h"
#include "formats/yaml/yaml.h"
#include "world.h"

#include <stdlib.h>
#include <yaml.h>

/* After a failure it ignores what is put. */
typedef struct pen {
    kiln_context *ctx;
    yaml_emitter_t emitter;
    yaml_event_t event;
    kiln_buffer text;
    const char *folder; /* the file's, with its links followed */
    bool failed;
} pen;

static int take_bytes(void *user, unsigned char *bytes, size_t size)
{
    kiln_put_bytes(user, bytes, size);
    return 1;
}

/* The argument fills the pen's event. */
#define EMIT(p, initialize)                                                                        \
    ((p)->failed = (p)->failed || !(initialize) || !yaml_emitter_emit(&(p)->emitter, &(p)->event))

static void put_scalar(pen *p, const char *text, yaml_scalar_style_t style)
{
    EMIT(p, yaml_scalar_event_initialize(&p->event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1,
                                         style));
}

static void put_word(pen *p, const char *word)
{
    put_scalar(p, word, YAML_PLAIN_SCALAR_STYLE);
}

/* In quotes, so that "null" and "1.5" stay text. */
static void put_text(pen *p, const char *text)
{
    put_scalar(p, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static void put_number(pen *p, double value)
{
    char digits[KILN_NUMBER_TEXT_SIZE + 1] = "";
    kiln_print_double(digits, nearbyint(value * 1e7) / 1e7 + 0.0);
    put_word(p, digits);
}

static void start_list(pen *p, const char *key, yaml_sequence_style_t style)
{
    put_word(p, key);
    EMIT(p, yaml_sequence_start_event_initialize(&p->event, NULL, NULL, 1, style));
}

static void end_list(pen *p)
{
    EMIT(p, yaml_sequence_end_event_initialize(&p->event));
}

static void start_map(pen *p)
{
    EMIT(p,
         yaml_mapping_start_event_initialize(&p->event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE));
}

static void end_map(pen *p)
{
    EMIT(p, yaml_mapping_end_event_initialize(&p->event));
}

/* With `is_brief`, leaves out what has its default. */
static void put_placing(pen *p, const placing *value, bool is_brief)
{
    static const char *const keys[] = {"position", "rotation", "scale"};
    const double *const vectors[] = {value->position, value->degrees, value->scale};
    for (size_t i = 0; i < KILN_COUNT_OF(keys); i++) {
        const double usual = i == 2;
        if (is_brief && vectors[i][0] == usual && vectors[i][1] == usual &&
            vectors[i][2] == usual) {
            continue;
        }
        start_list(p, keys[i], YAML_FLOW_SEQUENCE_STYLE);
        for (size_t k = 0; k < 3; k++) {
            put_number(p, vectors[i][k]);
        }
        end_list(p);
    }
}

/* Ends in a slash. NULL with an error. */
static const char *real_folder_of(kiln_context *ctx, const char *path)
{
    kiln_span folder = kiln_path_folder(kiln_span_of(path));
    const char *given = folder.size ? kiln_span_copy(&ctx->scratch, folder) : ".";
    char *real = given ? realpath(given, NULL) : NULL;
    if (given && !real) {
        kiln_set_error(ctx, KILN_ERROR_IO, kiln_in_file(path), "its folder is not there");
    }
    const char *copy = real ? kiln_as_folder(&ctx->scratch, kiln_span_of(real)) : NULL;
    free(real);
    return copy;
}

/* From the scene's folder, so that the two can move together. */
static void put_path(pen *p, const char *path)
{
    const char *folder = real_folder_of(p->ctx, path);
    kiln_buffer way = {.arena = &p->ctx->scratch};
    size_t shared = 0;
    for (size_t i = 0; folder && folder[i] && folder[i] == p->folder[i]; i++) {
        shared = folder[i] == '/' ? i + 1 : shared;
    }
    for (const char *at = p->folder + shared; *at; at++) {
        kiln_put_text(&way, *at == '/' ? "../" : "");
    }
    kiln_put_text(&way, folder ? folder + shared : "");
    kiln_put_text(&way, kiln_path_file_name(kiln_span_of(path)).data);
    kiln_put_char(&way, '\0');
    p->failed = p->failed || !folder || way.failed ||
                !(kiln_is_utf8(kiln_buffer_span(&way)) ||
                  kiln_fail(p->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(path),
                            "has a path that is not UTF-8, which YAML cannot hold"));
    put_text(p, kiln_buffer_span(&way).data);
}

static void put_source(pen *p, const actor *each)
{
    if (each->paths.count > 1) {
        start_list(p, "model", YAML_BLOCK_SEQUENCE_STYLE);
    } else {
        put_word(p, each->paths.count ? "model" : "shape");
    }
    for (size_t i = 0; i < each->paths.count; i++) {
        put_path(p, each->paths.items[i]);
    }
    if (each->paths.count > 1) {
        end_list(p);
    } else if (!each->paths.count) {
        put_word(p, kiln_shape_name(each->shape));
    }
}

static void put_playing(pen *p, const actor *each)
{
    put_word(p, "speed");
    put_number(p, each->is_playing ? each->speed : 0);
    put_word(p, "offset");
    put_number(p, each->time);
    if (each->clip != KILN_NONE) {
        put_word(p, "clip");
        put_text(p, each->scene->clips[each->clip].name);
        put_word(p, "loop");
        put_word(p, each->loops && each->is_playing ? "true" : "false");
    }
}

/* A file finds a node by its name, so of those that share one only the first can be set. */
static void put_edits(pen *p, const world *all, const actor *each)
{
    put_word(p, "nodes");
    start_map(p);
    for (size_t i = 0; i < each->edits.count; i++) {
        const node_edit *edit = &each->edits.items[i];
        if (edit->node != KILN_NONE && kiln_find_node(each->scene, edit->name) == edit->node) {
            put_text(p, edit->name);
            start_map(p);
            put_placing(p, &edit->value, false);
            end_map(p);
        } else if (edit->node != KILN_NONE) {
            all->hooks.print("%s: warning: the edit of \"%s\" is left out, since an earlier node "
                             "has that name",
                             p->ctx->name, edit->name);
        }
    }
    end_map(p);
}

static void put_actor(pen *p, const world *all, const actor *each)
{
    start_map(p);
    put_word(p, "name");
    put_text(p, each->name);
    put_source(p, each);
    put_placing(p, &each->place, true);
    if (each->scene && (each->clip != KILN_NONE || runs_endlessly(each))) {
        put_playing(p, each);
    }
    if (each->scene && each->edits.count) {
        put_edits(p, all, each);
    }
    end_map(p);
}

static void put_camera(pen *p, const kiln_matrix *eye, double reach)
{
    kiln_transform transform;
    kiln_matrix_decompose(eye, &transform);
    placing place = placing_of(&transform);
    place.scale[0] = place.scale[1] = place.scale[2] = 1;
    start_map(p);
    put_word(p, "camera");
    start_map(p);
    put_word(p, "fov");
    put_number(p, CAMERA_FIELD_OF_VIEW / kiln_radians(1));
    put_word(p, "near");
    put_number(p, fmax(pow(10, floor(log10(reach)) - 2), 1e-6));
    put_word(p, "far");
    put_number(p, pow(10, fmax(floor(log10(reach)), 0) + 5));
    end_map(p);
    put_placing(p, &place, true);
    end_map(p);
}

static void put_world(pen *p, const world *all, const kiln_matrix *eye)
{
    EMIT(p, yaml_stream_start_event_initialize(&p->event, YAML_UTF8_ENCODING));
    EMIT(p, yaml_document_start_event_initialize(&p->event, NULL, NULL, NULL, 1));
    start_map(p);
    put_word(p, "meshkiln");
    put_number(p, KILN_SCENE_VERSION);
    start_list(p, "entities", YAML_BLOCK_SEQUENCE_STYLE);
    if (eye) {
        put_camera(p, eye, kiln_aabb_radius(world_reach(all)));
    }
    for (size_t i = 0; i < all->actors.count; i++) {
        if (!all->actors.items[i]->is_removed) {
            put_actor(p, all, all->actors.items[i]);
        }
    }
    end_list(p);
    end_map(p);
    EMIT(p, yaml_document_end_event_initialize(&p->event, 1));
    EMIT(p, yaml_stream_end_event_initialize(&p->event));
}

bool save_as_scene(kiln_context *ctx, const world *self, const kiln_matrix *eye)
{
    pen p = {.ctx = ctx, .text.arena = &ctx->scratch, .folder = real_folder_of(ctx, ctx->name)};
    kiln_output out = {.ctx = ctx, .path = ctx->name};
    if (!p.folder || !yaml_emitter_initialize(&p.emitter)) {
        return false;
    }
    yaml_emitter_set_output(&p.emitter, take_bytes, &p.text);
    yaml_emitter_set_unicode(&p.emitter, 1);
    yaml_emitter_set_width(&p.emitter, -1);
    put_world(&p, self, eye);
    yaml_emitter_delete(&p.emitter);
    bool ok = !p.failed && !p.text.failed &&
              kiln_output_file_of(&out, NULL, kiln_buffer_span(&p.text)) &&
              kiln_output_commit(&out);
    kiln_output_release(&out);
    return ok;
}
