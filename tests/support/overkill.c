#include "support/overkill.h"

#include <string.h>

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

static const char *pose_lines(overkill_item item)
{
    return text_of("position: %s\nrotation: %s\n", or_else(item.position, "0 0 0"),
                   or_else(item.rotation, "0 0 0"));
}

static const char *motion_lines(overkill_item item)
{
    return text_of("velocity: %s\nangleVelocity: %s\n", or_else(item.velocity, "0 0 0"),
                   or_else(item.spin, "0 0 0"));
}

const char *overkill_entity_of(overkill_item item)
{
    return text_of("entity: %s\nmodel: %s\n%sscale: %s\n%s", item.tag,
                   or_else(item.model, "square"), pose_lines(item), or_else(item.scale, "1 1 1"),
                   motion_lines(item));
}

const char *overkill_camera_of(const char *mode, overkill_item item)
{
    return text_of("camera: %s\n%s%smode: %s\nfov: 90\nnearClip: .1\nfarClip: 100\n", item.tag,
                   pose_lines(item), motion_lines(item), mode);
}

static const char *counted(const char *key, const char *record, const char *records)
{
    size_t count = 0;
    for (const char *at = or_else(records, ""); (at = strstr(at, record)); at++) {
        count++;
    }
    return text_of("%s: %zu\n%s", key, count, or_else(records, ""));
}

const char *overkill_scene_of(overkill_lists lists)
{
    return text_of("%s%s%s%s%s", counted("cameras", "camera:", lists.cameras),
                   counted("entities", "entity:", lists.entities),
                   counted("pointlights", "pointlight:", lists.lamps),
                   counted("hasSun", "dirlight:", lists.sun),
                   counted("relations", ":", lists.relations));
}

const char *overkill_square(const char *material, const char *shader)
{
    return text_of("vertices: 4\n"
                   "v: -1 -1 0  0 0 1  0 1  255 255 255 255\n"
                   "v: 1 -1 0  0 0 1  1 1  255 255 255 255\n"
                   "v: 1 1 0  0 0 1  1 0  255 255 255 255\n"
                   "v: -1 1 0  0 0 1  0 0  255 255 255 255\n"
                   "meshes: 1\nmesh: square\nmaterial: %s\nshader: %s\n"
                   "triangles: 2\nt: 0 1 2\nt: 0 2 3\n",
                   material, shader);
}

const char *write_overkill_square(const char *tag, const char *material, const char *shader)
{
    return write_text(text_of("assets/models/%s.yml", tag), overkill_square(material, shader));
}
