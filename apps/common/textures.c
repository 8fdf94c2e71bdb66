#include "common/textures.h"

#include "base/encoding.h"

/* A material's name may hold ":" and "=", and so may a path, so the role decides where to split. */
static bool split_attachment(const char *text, kiln_span *material, char role[64],
                             const char **path)
{
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
        const char *start = equals;
        while (start > text && start[-1] != ':') {
            start--;
        }
        snprintf(role, 64, "%.*s", (int)(equals - start), start);
        if (kiln_is_texture_role(role) && equals[1]) {
            *material =
                (kiln_span){start > text ? text : NULL, (size_t)(start - text) - (start > text)};
            *path = equals + 1;
            return true;
        }
    }
    return false;
}

static const char *add_attachment(const char *value, void *field)
{
    kiln_span material;
    char role[64];
    const char *path = NULL;
    if (!split_attachment(value, &material, role, &path)) {
        return "[MATERIAL:]ROLE=FILE, with a role such as base_color, normal, roughness, metallic, "
               "orm, occlusion, emissive or opacity";
    }
    return add_text(value, field);
}

static const char *set_alpha(const char *value, void *field)
{
    static const char *const names[] = {"opaque", "mask", "blend"};
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_span_is_nocase(kiln_span_of(value), names[i])) {
            *(kiln_image_alpha *)field = (kiln_image_alpha)(KILN_IMAGE_ALPHA_OPAQUE + i);
            return NULL;
        }
    }
    return "opaque, mask or blend";
}

static const char *set_image_format(const char *value, void *field)
{
    static const struct {
        const char *names;
        kiln_image_format format;
    } formats[] = {
        {"webp", KILN_IMAGE_WEBP}, {"jpeg jpg", KILN_IMAGE_JPEG}, {"png", KILN_IMAGE_PNG}};
    for (size_t i = 0; i < KILN_COUNT_OF(formats); i++) {
        if (kiln_is_among(kiln_span_of(value), formats[i].names)) {
            *(kiln_image_format *)field = formats[i].format;
            return NULL;
        }
    }
    return "webp, jpeg or png";
}

static const char *set_encoding(const char *value, void *field)
{
    return kiln_is_encoding(value) ? set_text(value, field)
                                   : "one that \"iconv -l\" lists, such as GBK";
}

static const char *set_quality(const char *value, void *field)
{
    return set_count(value, field) || *(uint32_t *)field > 100 ? "a whole number from 1 to 100"
                                                               : NULL;
}

#define FIELD(name) offsetof(texture_settings, name)

enum { FOR_READING = FOR_LOADING | FOR_VIEW };

static const option_spec OPTIONS[] = {
    {"--texture-path", 0, FOR_READING, "DIR", add_text, FIELD(folders),
     "also look for textures in and below here; may be repeated"},
    {"--texture", 0, FOR_READING, "[MATERIAL:]ROLE=FILE", add_attachment, FIELD(attached),
     "attach an image, as in normal=wall_n.png; may be repeated"},
    {"--guess-textures", 0, FOR_READING, NULL, set_flag, FIELD(guess),
     "attach nearby images by suffixes such as _Normal and _rough"},
    {"--alpha", 0, FOR_READING, "MODE", set_alpha, FIELD(alpha),
     "take a base colour image's alpha as opaque, mask or blend"},
    {"--variant", 0, FOR_READING, "[SET=]NAME", add_text, FIELD(variants),
     "choose a glTF material variant, or one of a USD set; may be repeated"},
    {"--encoding", 0, FOR_READING, "NAME", set_encoding, FIELD(encoding),
     "of text that is not UTF-8, such as GBK or CP932"},
    {"--external-textures", 0, FOR_CONVERT, NULL, set_flag, FIELD(external),
     "FBX: write images beside the file, not inside it"},
    {"--texture-size", 0, FOR_CONVERT, "N", set_count, FIELD(compression.max_size),
     "shrink images to at most N pixels a side"},
    {"--texture-format", 0, FOR_CONVERT, "FORMAT", set_image_format, FIELD(compression.format),
     "re-encode images as webp, jpeg or png"},
    {"--texture-quality", 0, FOR_CONVERT, "N", set_quality, FIELD(compression.quality),
     "of WebP and JPEG, from 1 to 100; 80 by default"},
    {0},
};

static const char *copy_for_arguments(kiln_span text)
{
    char *copy = allocate_for_arguments(text.size + 1);
    return copy ? memcpy(copy, text.data, text.size) : NULL;
}

static bool list_attachments(const word_list *given, kiln_load_opts *load)
{
    kiln_attached_texture *textures = allocate_for_arguments(given->count * sizeof *textures);
    for (size_t i = 0; textures && i < given->count; i++) {
        kiln_span material = {0};
        char role[64];
        split_attachment(given->words[i], &material, role, &textures[i].path);
        textures[i].role = copy_for_arguments(kiln_span_of(role));
        textures[i].material = material.data ? copy_for_arguments(material) : NULL;
        if (!textures[i].role || (material.data && !textures[i].material)) {
            return false;
        }
    }
    load->textures = textures;
    load->texture_count = given->count;
    return textures != NULL;
}

static int finish(const command *self, settings *given)
{
    const texture_settings *own = given->texture;
    if (own->compression.quality && own->compression.format == KILN_IMAGE_PNG) {
        return usage_error(self, "--texture-quality is for webp and jpeg, since png loses nothing");
    }
    given->load.texture_paths = own->folders.words;
    given->load.texture_path_count = own->folders.count;
    given->load.guess_textures = own->guess;
    given->load.variants = own->variants.words;
    given->load.variant_count = own->variants.count;
    given->save.external_textures = own->external;
    given->load.alpha = own->alpha;
    given->load.encoding = own->encoding;
    return !own->attached.count || list_attachments(&own->attached, &given->load)
               ? 0
               : report_no_memory();
}

const option_group texture_options = {
    .options = OPTIONS, .settings_size = sizeof(texture_settings), .finish = finish};

bool compress_textures(kiln_scene *scene, const settings *given, kiln_format format,
                       kiln_error *err)
{
    kiln_texture_opts opts = given->texture->compression;
    if (!opts.max_size && !opts.format && !opts.quality) {
        return true;
    }
    opts.for_gltf = kiln_get_format_info(format)->can_quantize;
    opts.name = given->inputs.count ? given->inputs.words[0] : NULL;
    opts.jobs = given->load.jobs;
    return kiln_compress_textures(scene, &opts, err);
}
