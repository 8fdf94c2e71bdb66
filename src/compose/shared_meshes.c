/* Copies of meshes, and meshes that differ only in their materials. */
#include "compose/compose.h"
#include "scene/store.h"

/* `field` is the address of a pointer, which may be NULL. */
static bool own(kiln_scene *scene, void *field, size_t count, size_t size)
{
    const void *from = NULL;
    memcpy(&from, field, sizeof from);
    void *to = from ? kiln_duplicate(kiln_scene_arena(scene), from, count, size) : NULL;
    memcpy(field, &to, sizeof to);
    return to || !from;
}

static bool own_lists(kiln_scene *scene, kiln_mesh *mesh)
{
    return own(scene, &mesh->primitives, mesh->primitive_count, sizeof *mesh->primitives) &&
           own(scene, &mesh->morphs, mesh->morph_count, sizeof *mesh->morphs);
}

static bool own_streams(kiln_scene *scene, kiln_mesh *mesh)
{
    const size_t count = mesh->vertex_count;
    const size_t vector = 3 * sizeof(float);
    bool ok = own(scene, &mesh->positions, count, vector) &&
              own(scene, &mesh->normals, count, vector) &&
              own(scene, &mesh->tangents, count, 4 * sizeof(float)) &&
              own(scene, &mesh->colors, count, 4 * sizeof(float)) &&
              own(scene, &mesh->joints, count, mesh->influence_count * sizeof(uint16_t)) &&
              own(scene, &mesh->weights, count, mesh->influence_count * sizeof(float)) &&
              own(scene, &mesh->indices, mesh->index_count, sizeof(uint32_t));
    for (size_t i = 0; ok && i < mesh->uv_set_count; i++) {
        ok = own(scene, &mesh->uvs[i], count, 2 * sizeof(float));
    }
    for (size_t i = 0; ok && i < mesh->morph_count; i++) {
        kiln_morph *morph = &mesh->morphs[i];
        morph->name = kiln_scene_text(scene, kiln_span_of(morph->name));
        ok = morph->name && own(scene, &morph->position_deltas, count, vector) &&
             own(scene, &morph->normal_deltas, count, vector);
    }
    return ok;
}

uint32_t kiln_copy_mesh(kiln_scene *scene, const kiln_mesh *mesh)
{
    kiln_mesh copy = *mesh;
    copy.name = kiln_scene_text(scene, kiln_span_of(mesh->name));
    return copy.name && own_lists(scene, &copy) && own_streams(scene, &copy)
               ? kiln_adopt_mesh(scene, &copy)
               : KILN_NONE;
}

uint32_t kiln_share_mesh(kiln_scene *scene, uint32_t mesh)
{
    kiln_mesh copy = scene->meshes[mesh];
    return own_lists(scene, &copy) ? kiln_adopt_mesh(scene, &copy) : KILN_NONE;
}

bool kiln_separate_meshes(kiln_context *ctx, kiln_scene *scene)
{
    kiln_table owners = {0};
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        kiln_mesh *mesh = &scene->meshes[i];
        uint32_t *owner = kiln_table_at_copy(&ctx->scratch, &owners, KILN_KEY_OF(mesh->positions));
        if (!owner || (*owner != KILN_NONE && !own_streams(scene, mesh))) {
            return false;
        }
        *owner = i;
    }
    return true;
}
