/* The layout for people. It runs in the C locale. */
#include "base/encoding.h"
#include "image/image.h"
#include "info/summary.h"
#include "scene/elements.h"
#include "scene/hierarchy.h"
#include "scene/material_table.h"

#include <meshkiln/io.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_INDENT = 40, MAX_NAME_SIZE = 255, MAX_POINTERS_SHOWN = 8 };

/* For numbers and fixed words only, which fit the line. */
__attribute__((format(printf, 2, 3))) static void put_format(kiln_buffer *out, const char *format,
                                                             ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    kiln_put_text(out, line);
}

/* A name from a file must not send control codes to the terminal. */
static void put_name(kiln_buffer *out, const char *name)
{
    char copy[MAX_NAME_SIZE + 1];
    name = *name ? name : "(unnamed)";
    size_t size = strnlen(name, MAX_NAME_SIZE);
    memcpy(copy, name, size);
    copy[size] = '\0';
    kiln_make_printable(copy);
    kiln_put_text(out, copy);
}

/* `singular` may be NULL if it is `noun` without its last letter. */
static void put_count(kiln_buffer *out, const char **separator, uint64_t count, const char *noun,
                      const char *singular)
{
    if (count) {
        const char *word = count == 1 && singular ? singular : noun;
        kiln_put_text(out, *separator);
        kiln_put_integer(out, count);
        kiln_put_char(out, ' ');
        kiln_put_bytes(out, word, strlen(word) - (count == 1 && !singular));
        *separator = ", ";
    }
}

static void put_geometry(kiln_buffer *out, const char *separator,
                         const kiln_geometry_counts *counts)
{
    for (size_t i = 0; i <= KILN_POINTS; i++) {
        put_count(out, &separator, counts->elements[i], kiln_topology_labels[i], NULL);
    }
    put_count(out, &separator, counts->vertices, "vertices", "vertex");
}

static void put_extras(kiln_buffer *out, const char *separator, const kiln_metadata *metadata)
{
    if (metadata->extras) {
        kiln_put_text(out, separator);
        kiln_put_text(out, "extras: ");
        put_name(out, metadata->extras);
    }
}

static void put_bounds(kiln_buffer *out, const kiln_scene *scene, const kiln_rest_bounds *bounds)
{
    if (kiln_aabb_is_empty(bounds->box)) {
        return;
    }
    kiln_vec3 min = bounds->box.min;
    kiln_vec3 max = bounds->box.max;
    kiln_vec3 size = kiln_subtract(max, min);
    put_format(out, "\n  %s%.4g x %.4g x %.4g %s with %s up", bounds->is_loose ? "at most " : "",
               size.x, size.y, size.z, scene->space.metres_per_unit == 1 ? "m" : "units",
               kiln_axis_labels[scene->space.up]);

    /* A model far from the origin needs more digits to tell its corners apart. */
    double remoteness = kiln_length(min) / kiln_aabb_radius(bounds->box);
    int digits = remoteness > 100 ? (int)fmin(4 + log10(remoteness), 15) : 4;
    put_format(out, ", from (%.*g, %.*g, %.*g) to (%.*g, %.*g, %.*g)", digits, min.x, digits, min.y,
               digits, min.z, digits, max.x, digits, max.y, digits, max.z);
}

static void put_totals(kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    const kiln_format_info *format = kiln_get_format_info(scene->source_format);
    kiln_buffer *out = &summary->out;
    put_name(out, summary->ctx->name);
    put_format(out, ": %s, %s up, %g m to a unit\n", format ? format->title : "built",
               kiln_axis_labels[scene->source_space.up], scene->source_space.metres_per_unit);
    const char *separator = "  ";
    put_count(out, &separator, scene->node_count, "nodes", NULL);
    put_count(out, &separator, scene->mesh_count, "meshes", "mesh");
    put_count(out, &separator, scene->material_count, "materials", NULL);
    put_count(out, &separator, scene->image_count, "textures", NULL);
    put_count(out, &separator, summary->joint_count, "joints", NULL);
    put_count(out, &separator, scene->clip_count, "clips", NULL);
    put_count(out, &separator, scene->camera_count, "cameras", NULL);
    put_count(out, &separator, scene->light_count, "lights", NULL);
    put_geometry(out, "\n  ", &summary->total);
    put_bounds(out, scene, &summary->bounds);
    if (scene->copyright) {
        kiln_put_text(out, "\n  copyright: ");
        put_name(out, scene->copyright);
    }
    put_extras(out, "\n  ", &scene->metadata);
    for (size_t i = 0; i < summary->extensions.count; i++) {
        kiln_put_text(out, i ? ", " : "\n  extensions carried unread: ");
        put_name(out, summary->extensions.items[i]);
    }
    kiln_put_char(out, '\n');
}

static void put_bytes(kiln_summary *summary)
{
    uint64_t total = 0;
    for (size_t i = 0; i < KILN_BYTE_SHARE_COUNT; i++) {
        total += summary->bytes[i].size;
    }
    if (!total) {
        return;
    }
    put_format(&summary->out, "\nBytes, %s: %" PRIu64 "\n",
               summary->bytes_are_stored ? "as stored" : "as plain data", total);
    for (size_t i = 0; i < KILN_BYTE_SHARE_COUNT; i++) {
        const kiln_byte_share *share = &summary->bytes[i];
        if (share->size) {
            put_format(&summary->out, "  %-9s %12" PRIu64 "  %3.0f%%\n", share->name, share->size,
                       100 * (double)share->size / (double)total);
        }
    }
}

static void put_flag(kiln_buffer *out, bool is_set, const char *text)
{
    if (is_set) {
        kiln_put_text(out, text);
    }
}

static void put_node(kiln_summary *summary, uint32_t index, uint32_t depth)
{
    const kiln_node *node = &summary->scene->nodes[index];
    kiln_buffer *out = &summary->out;
    for (uint32_t i = 0; i <= depth && i <= MAX_INDENT; i++) {
        kiln_put_bytes(out, "  ", 2);
    }
    put_name(out, node->name);
    put_flag(out, summary->is_joint[index], "  joint");
    put_flag(out, node->camera != KILN_NONE, "  camera");
    put_flag(out, node->light != KILN_NONE, "  light");
    put_flag(out, node->hidden, node->outside_scene ? "  outside the default scene" : "  hidden");
    put_flag(out, node->is_instance, "  GPU instance");
    if (node->mesh != KILN_NONE) {
        const char *separator = ", ";
        put_geometry(out, node->skin == KILN_NONE ? "  mesh: " : "  skinned mesh: ",
                     &summary->by_mesh[node->mesh]);
        put_count(out, &separator, summary->scene->meshes[node->mesh].morph_count, "morphs", NULL);
    }
    put_extras(out, "  ", &node->metadata);
    kiln_put_char(out, '\n');
}

static bool put_tree(kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    const kiln_hierarchy *links = kiln_build_hierarchy(&summary->ctx->scratch, scene);
    if (!links) {
        return false;
    }
    kiln_put_text(&summary->out, "\nNodes\n");
    uint32_t depth = 0;
    for (uint32_t node = links[scene->node_count].first_child; node != KILN_NONE;) {
        put_node(summary, node, depth);
        if (!kiln_flush_summary(summary)) {
            return false;
        }
        if (links[node].first_child != KILN_NONE) {
            node = links[node].first_child;
            depth++;
            continue;
        }
        for (; links[node].next_sibling == KILN_NONE && depth; depth--) {
            node = scene->nodes[node].parent;
        }
        node = links[node].next_sibling;
    }
    return true;
}

static const char *nearest_axis(const double direction[3])
{
    size_t axis = 0;
    for (size_t i = 1; i < 3; i++) {
        axis = fabs(direction[i]) > fabs(direction[axis]) ? i : axis;
    }
    return kiln_axis_labels[(direction[axis] < 0 ? KILN_AXIS_NEGATIVE_X : KILN_AXIS_X) + axis];
}

static void put_humanoid(kiln_buffer *out, const kiln_scene *scene, const kiln_humanoid *humanoid)
{
    if (!humanoid->found) {
        return;
    }
    put_format(out, "\nHumanoid, facing %s with %s up\n", nearest_axis(humanoid->front),
               nearest_axis(humanoid->up));
    for (kiln_bone bone = 0; bone < KILN_BONE_COUNT; bone++) {
        if (humanoid->joints[bone] != KILN_NONE) {
            put_format(out, "  %s: ", kiln_bone_name(bone));
            put_name(out, scene->nodes[humanoid->joints[bone]].name);
            kiln_put_char(out, '\n');
        }
    }
}

/* Lists the factors that differ from their defaults, apart from those of core glTF. */
static void put_extension_factors(kiln_buffer *out, const kiln_material *material)
{
    const kiln_material split = kiln_split_factors(material);
    const char *separator = "\n    ";
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        const kiln_material_factor *factor = &kiln_material_factors[row];
        bool is_core = factor->gltf.key && !factor->gltf.extension;
        if (is_core || factor->is_derived || kiln_factor_is_default(&split, row)) {
            continue;
        }
        const float *values = kiln_factor_of(&split, row);
        put_format(out, "%s%s ", separator, factor->name);
        if (factor->width == 1) {
            put_format(out, "%.3g", values[0]);
        } else {
            put_format(out, "(%.3g, %.3g, %.3g)", values[0], values[1], values[2]);
        }
        separator = ", ";
    }
}

static void put_material(kiln_buffer *out, const kiln_scene *scene, uint32_t index)
{
    const kiln_material *material = &scene->materials[index];
    const float *color = material->base_color;
    const float *emissive = material->emissive;
    put_name(out, material->name);
    put_format(out, ": colour (%.3g, %.3g, %.3g), metallic %.2g, roughness %.2g", color[0],
               color[1], color[2], material->metallic, material->roughness);
    if (material->alpha_mode != KILN_ALPHA_OPAQUE) {
        put_format(out, ", alpha %.3g", color[3]);
    }
    if (emissive[0] + emissive[1] + emissive[2] > 0) {
        put_format(out, ", emissive (%.3g, %.3g, %.3g)", emissive[0], emissive[1], emissive[2]);
    }
    put_flag(out, material->double_sided, ", double-sided");
    put_flag(out, material->unlit, ", unlit");
    put_extension_factors(out, material);
    put_extras(out, "\n    ", &material->metadata);
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        uint32_t image = kiln_texture_of(material, slot)->image;
        if (image != KILN_NONE) {
            put_format(out, "\n    %s: ", kiln_texture_slots[slot].name);
            put_name(out, scene->images[image].name);
        }
    }
}

static void put_image(kiln_buffer *out, const kiln_scene *scene, uint32_t index)
{
    const kiln_image *image = &scene->images[index];
    put_name(out, image->name);
    if (image->format == KILN_IMAGE_MISSING) {
        kiln_put_text(out, ": missing");
    } else {
        put_format(out, ": %u x %u %s, %.0f KiB", image->width, image->height,
                   kiln_image_extension(image->format), ceil((double)image->size / 1024));
    }
}

static void put_clip(kiln_buffer *out, const kiln_scene *scene, uint32_t index)
{
    const kiln_clip *clip = &scene->clips[index];
    const char *separator = ", ";
    put_name(out, clip->name);
    put_format(out, ": %.4g s", kiln_clip_duration(clip));
    put_count(out, &separator, (uint64_t)clip->track_count + clip->pointer_track_count, "tracks",
              NULL);
    for (uint32_t i = 0; i < clip->pointer_track_count && i < MAX_POINTERS_SHOWN; i++) {
        const kiln_pointer_track *track = &clip->pointer_tracks[i];
        put_format(out, "\n    %s ", kiln_element_noun(track->kind));
        put_name(out, kiln_element_name(scene, track->kind, track->index));
        kiln_put_text(out, ": ");
        put_name(out, track->path);
    }
    if (clip->pointer_track_count > MAX_POINTERS_SHOWN) {
        put_format(out, "\n    and %u more", clip->pointer_track_count - MAX_POINTERS_SHOWN);
    }
    put_extras(out, "\n    ", &clip->metadata);
}

/* Only the meshes with custom attributes or extras have more to show than the tree does. */
static bool has_details(const kiln_mesh *mesh)
{
    return mesh->attribute_count || mesh->metadata.extras;
}

static void put_mesh_details(kiln_buffer *out, const kiln_scene *scene, uint32_t index)
{
    const kiln_mesh *mesh = &scene->meshes[index];
    const char *separator = ": ";
    put_name(out, mesh->name);
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        kiln_put_text(out, separator);
        put_name(out, mesh->attributes[i].name);
        if (mesh->attributes[i].morph != KILN_NONE) {
            put_format(out, " of morph %u", mesh->attributes[i].morph);
        }
        separator = ", ";
    }
    put_extras(out, "  ", &mesh->metadata);
}

static void put_variant(kiln_buffer *out, const kiln_scene *scene, uint32_t index)
{
    put_name(out, scene->variants[index].name);
}

static void put_subscene(kiln_buffer *out, const kiln_scene *scene, uint32_t index)
{
    put_name(out, scene->subscenes[index].name);
    put_flag(out, index == scene->default_subscene, "  default");
    put_extras(out, "  ", &scene->subscenes[index].metadata);
}

static void put_warning(kiln_buffer *out, const kiln_scene *scene, uint32_t index)
{
    const kiln_warning *warning = &scene->warnings[index];
    kiln_put_text(out, warning->place);
    kiln_put_text(out, ": ");
    kiln_put_text(out, warning->text);
    if (warning->count > 1) {
        put_format(out, " (%zu in all)", warning->count);
    }
}

bool kiln_put_summary_text(kiln_summary *summary)
{
    const kiln_scene *scene = summary->scene;
    const struct {
        const char *title;
        uint32_t count;
        void (*put)(kiln_buffer *out, const kiln_scene *scene, uint32_t index);
    } sections[] = {
        {"Meshes", scene->mesh_count, put_mesh_details},
        {"Materials", scene->material_count, put_material},
        {"Textures", scene->image_count, put_image},
        {"Variants", scene->variant_count, put_variant},
        {"Scenes", scene->subscene_count > 1 ? scene->subscene_count : 0, put_subscene},
        {"Clips", scene->clip_count, put_clip},
        {"Warnings", scene->warning_count, put_warning},
    };
    kiln_buffer *out = &summary->out;
    put_totals(summary);
    put_bytes(summary);
    if (!put_tree(summary)) {
        return false;
    }
    put_humanoid(out, scene, &summary->humanoid);
    for (size_t s = 0; s < KILN_COUNT_OF(sections); s++) {
        bool has_title = false;
        for (uint32_t i = 0; i < sections[s].count; i++) {
            if (sections[s].put == put_mesh_details && !has_details(&scene->meshes[i])) {
                continue;
            }
            if (!has_title) {
                put_format(out, "\n%s\n", sections[s].title);
                has_title = true;
            }
            kiln_put_text(out, "  ");
            sections[s].put(out, scene, i);
            kiln_put_char(out, '\n');
            if (!kiln_flush_summary(summary)) {
                return false;
            }
        }
    }
    return true;
}
