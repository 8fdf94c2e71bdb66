/* Gathers a mesh's attributes, primvars, subsets and materials. */
#include "formats/usd/mesh_source.h"
#include "scene/material.h"

#define ADD_TO_KEY(source, value) kiln_put_bytes(&(source)->key, &(value), sizeof(value))

static const usd_value *keyed(usd_mesh_source *source, const usd_value *value)
{
    const uintptr_t identity[] = {value ? (uintptr_t)value->data : 0, value ? value->count : 0};
    ADD_TO_KEY(source, identity);
    return value;
}

static usd_value read_array(usd_mesh_source *source, const char *name)
{
    const usd_value *value = keyed(source, kiln_usd_static(source->importer, source->prim, name));
    return value ? *value : (usd_value){USD_INTS, .width = 1};
}

static usd_interpolation interpolation_named(const char *name)
{
    if (kiln_is_among(kiln_span_of(name), "vertex varying")) {
        return USD_VERTEX;
    }
    if (strcmp(name, "faceVarying") == 0) {
        return USD_FACE_VARYING;
    }
    return strcmp(name, "uniform") == 0 ? USD_UNIFORM : USD_CONSTANT;
}

/* `name` is the whole attribute's. A constant primvar is inherited from the prim's ancestors. */
static usd_primvar read_attribute_primvar(usd_mesh_source *source, const char *name)
{
    usd_importer *importer = source->importer;
    usd_stage *stage = &importer->stage;
    const usd_prim *owner = NULL;
    usd_attribute attribute = kiln_usd_inherited(importer, source->prim, name, &owner);
    usd_primvar primvar = {.name = name};
    if (!attribute.value) {
        return primvar;
    }
    bool is_normals = strcmp(name, "normals") == 0;
    const usd_value *interpolation = kiln_usd_metadata(stage, owner, name, USD_INTERPOLATION);
    primvar.interpolation =
        interpolation_named(kiln_usd_text_of(interpolation, is_normals ? "vertex" : ""));
    const char *indices = kiln_format_text(&stage->temporary, "%s:indices", name);
    stage->failed |= !indices;
    if (!indices || (owner != source->prim && primvar.interpolation != USD_CONSTANT)) {
        return primvar;
    }
    /* Animated normals go with animated points, which become morphs. */
    primvar.values = strstr(name, "normals") ? kiln_usd_held(&attribute, importer->start)
                                             : kiln_usd_static(importer, owner, name);
    primvar.indices = keyed(source, kiln_usd_static(importer, owner, indices));
    primvar.element_size = (uint32_t)kiln_clamp(
        kiln_usd_number_of(kiln_usd_metadata(stage, owner, name, USD_ELEMENT_SIZE), 1), 1, 1 << 16);
    if (primvar.values && !(kiln_usd_is_numeric(primvar.values) && primvar.values->count)) {
        primvar.values = NULL;
    }
    keyed(source, primvar.values);
    ADD_TO_KEY(source, primvar.interpolation);
    ADD_TO_KEY(source, primvar.element_size);
    return primvar;
}

static usd_primvar read_primvar(usd_mesh_source *source, const char *name)
{
    usd_stage *stage = &source->importer->stage;
    const char *whole = kiln_format_text(&stage->temporary, "primvars:%s", name);
    stage->failed |= !whole;
    return whole ? read_attribute_primvar(source, whole) : (usd_primvar){0};
}

static bool holds_uvs(usd_mesh_source *source, const char *name)
{
    const usd_value *type =
        kiln_usd_metadata(&source->importer->stage, source->prim, name, USD_TYPE_NAME);
    kiln_span type_name = kiln_span_of(kiln_usd_text_of(type, ""));
    return kiln_span_starts(type_name, "texCoord2") ||
           (kiln_span_starts(type_name, "float2") &&
            kiln_is_among(kiln_span_of(name + strlen("primvars:")), "st st0 st1 uv UVMap"));
}

/* The material's UV sets come first, and the mesh's other ones after them. */
static void choose_uvs(usd_mesh_source *source, usd_path_list primvars, usd_subset *subset)
{
    uint32_t count = subset->material ? subset->material->uv_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        subset->uvs[i] = read_primvar(source, subset->material->uv_names[i]);
    }
    for (size_t i = 0; i < primvars.count && count < KILN_MAX_UV_SETS; i++) {
        const char *name = primvars.items[i]->name;
        bool is_wanted = holds_uvs(source, name);
        for (uint32_t k = 0; k < count; k++) {
            is_wanted &= !subset->uvs[k].values || strcmp(subset->uvs[k].name, name) != 0;
        }
        if (is_wanted) {
            /* Exporters often name the wrong primvar in a material, and viewers take the first. */
            subset->uvs[count && !subset->uvs[0].values ? 0 : count++] =
                read_attribute_primvar(source, name);
        }
    }
    if (!subset->uvs[0].values && source->geometry.uvs.width) {
        subset->uvs[0] = (usd_primvar){"st", &source->geometry.uvs, NULL, USD_VERTEX, 1};
    }
}

/* Moves a constant primvar's value into `out`, so that it needs no stream. */
static void take_constant(usd_primvar *primvar, size_t width, float *out)
{
    const usd_value *indices = primvar->indices;
    size_t index = (size_t)kiln_clamp(kiln_usd_number_of(indices, 0), 0, UINT32_MAX);
    if (primvar->values && primvar->values->width >= width && index < primvar->values->count &&
        (primvar->interpolation == USD_CONSTANT || primvar->values->count == 1)) {
        for (size_t i = 0; i < width; i++) {
            out[i] *= kiln_unit_clamp(
                kiln_usd_number(primvar->values, index * primvar->values->width + i));
        }
        primvar->values = NULL;
    }
}

/* Without a material, displayColor and displayOpacity give the colour. */
static bool choose_material(usd_mesh_source *source, usd_subset *subset)
{
    usd_importer *importer = source->importer;
    const usd_material *bound = subset->material;
    kiln_material material = bound ? bound->values : kiln_material_default();
    const char *color_name = bound ? bound->color_name : "displayColor";
    usd_primvar opacity = bound ? (usd_primvar){0} : read_primvar(source, "displayOpacity");
    subset->colors = color_name ? read_primvar(source, color_name) : (usd_primvar){0};
    material.double_sided = kiln_usd_static_number(importer, source->prim, "doubleSided",
                                                   kiln_usd_is(source->prim, "Plane")) != 0;
    subset->material_index = KILN_NONE;
    if (!bound && !subset->colors.values && !opacity.values && !material.double_sided) {
        return true;
    }
    take_constant(&subset->colors, 3, material.base_color);
    take_constant(&opacity, 1, &material.base_color[3]);
    kiln_warn_about(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(source->prim), NULL,
                    opacity.values != NULL,
                    "the displayOpacity of \"%.200s\" varies, and is left out",
                    source->prim->path->name);
    if (!bound) {
        material.name = "displayColor";
        material.roughness = 0.5F;
        material.alpha_mode = material.base_color[3] < 1 ? KILN_ALPHA_BLEND : KILN_ALPHA_OPAQUE;
    }
    return kiln_usd_use_material(importer, &material, &subset->material_index);
}

static bool add_subset(usd_mesh_source *source, const usd_prim *prim, usd_path_list primvars,
                       const usd_value *faces)
{
    usd_subset subset = {.faces = keyed(source, faces)};
    if (!kiln_usd_bound_material(source->importer, prim, &subset.material)) {
        return false;
    }
    choose_uvs(source, primvars, &subset);
    return KILN_APPEND(&source->importer->stage.temporary, &source->subsets, subset);
}

static bool read_subsets(usd_mesh_source *source)
{
    usd_importer *importer = source->importer;
    usd_path_list primvars = kiln_usd_properties(&importer->stage, source->prim, "primvars:");
    usd_prims children = {0};
    size_t face_count = 0;
    bool ok = kiln_usd_children(&importer->stage, source->prim, &children);
    for (size_t i = 0; ok && i < children.count; i++) {
        const usd_prim *child = children.items[i];
        if (!kiln_usd_is(child, "GeomSubset") ||
            !kiln_usd_properties(&importer->stage, child, "material:binding").count ||
            strcmp(kiln_usd_static_text(importer, child, "elementType", "face"), "face") != 0) {
            continue;
        }
        const usd_value *faces = kiln_usd_static(importer, child, "indices");
        if (faces && faces->kind == USD_INTS && faces->count) {
            face_count += faces->count;
            ok = add_subset(source, child, primvars, faces);
        }
    }
    ok = ok && add_subset(source, source->prim, primvars, NULL);

    /* If the subsets have all faces, the mesh's own material would be added but not used. */
    bool is_covered = face_count && face_count == source->geometry.counts.count;
    for (size_t i = 0; ok && i < source->subsets.count; i++) {
        usd_subset *subset = &source->subsets.items[i];
        subset->material_index = KILN_NONE;
        ok = (is_covered && !subset->faces) || choose_material(source, subset);
        ADD_TO_KEY(source, subset->material_index);
    }
    return ok;
}

static void read_geometry(usd_mesh_source *source)
{
    usd_importer *importer = source->importer;
    usd_attribute points = kiln_usd_attribute(&importer->stage, source->prim, "points");
    const usd_value *first = keyed(source, kiln_usd_held(&points, importer->start));
    source->geometry.points = first ? *first : (usd_value){USD_FLOATS, .width = 3};
    source->geometry.counts = read_array(source, "faceVertexCounts");
    source->geometry.indices = read_array(source, "faceVertexIndices");
    source->holes = keyed(source, kiln_usd_static(importer, source->prim, "holeIndices"));
    source->normals = read_primvar(source, "normals");
    if (!source->normals.values) {
        source->normals = read_attribute_primvar(source, "normals");
    }
    const char *scheme = kiln_usd_static_text(importer, source->prim, "subdivisionScheme", "");
    source->is_smooth = !source->is_points && !kiln_is_among(kiln_span_of(scheme), "none bilinear");

    /* Subdivision is the default, so a mesh with normals has most likely just not turned it off. */
    kiln_warn_about(importer->ctx, KILN_WARNING_APPROXIMATED, kiln_usd_prim_place(source->prim),
                    NULL, source->is_smooth && (*scheme || !source->normals.values),
                    "the subdivision surface \"%.200s\" is written as its control mesh",
                    source->prim->path->name);
}

static bool read_deformers(usd_mesh_source *source)
{
    source->joint_indices = read_primvar(source, "skel:jointIndices");
    source->joint_weights = read_primvar(source, "skel:jointWeights");
    if (source->joint_indices.values && source->joint_weights.values) {
        source->joints = keyed(source, kiln_usd_mesh_joints(source->importer, source->prim));
    }
    if (!kiln_usd_find_morphs(source->importer, source->prim, &source->morphs)) {
        return false;
    }
    for (size_t i = 0; i < source->morphs.count; i++) {
        const usd_morph *morph = &source->morphs.items[i];
        keyed(source, morph->offsets);
        keyed(source, morph->normal_offsets);
        keyed(source, morph->indices);
        ADD_TO_KEY(source, morph->rest_weight);
    }
    return true;
}

static bool find_or_build(usd_mesh_source *source, const double *shape, uint32_t *mesh)
{
    usd_importer *importer = source->importer;
    const bool flags[] = {source->is_left_handed, source->is_smooth, source->is_points};
    ADD_TO_KEY(source, flags);
    if (source->key.failed || importer->stage.failed) {
        return false;
    }
    /* The stored index is one higher, so that 0 can stand for a mesh with nothing to draw. */
    kiln_span key = kiln_buffer_span(&source->key);
    uint32_t *slot = kiln_table_at_copy(&importer->ctx->scratch, &importer->meshes, key);
    if (slot && *slot == KILN_NONE) {
        if ((shape && !kiln_usd_make_shape(importer, shape, &source->geometry)) ||
            !kiln_usd_build_mesh(source, mesh)) {
            return false;
        }
        *slot = *mesh + 1;
    }
    *mesh = slot ? *slot - 1 : KILN_NONE;
    return slot != NULL;
}

bool kiln_usd_add_mesh(usd_importer *importer, usd_prim *prim, uint32_t node)
{
    usd_mesh_source source = {importer, prim, .key.arena = &importer->stage.temporary,
                              .is_points = kiln_usd_is(prim, "Points")};
    bool is_shape = !source.is_points && !kiln_usd_is(prim, "Mesh");
    double shape[USD_SHAPE_PARAMETERS];
    if (is_shape) {
        kiln_usd_shape_parameters(importer, prim, shape);
        ADD_TO_KEY(&source, shape);
        source.geometry.uvs.width = 2;
        source.normals = (usd_primvar){"normals", &source.geometry.normals, NULL, USD_VERTEX, 1};
    } else {
        read_geometry(&source);
        source.is_left_handed =
            strcmp(kiln_usd_static_text(importer, prim, "orientation", ""), "leftHanded") == 0;
    }
    uint32_t mesh = KILN_NONE;
    if (!read_subsets(&source) || !read_deformers(&source) ||
        !find_or_build(&source, is_shape ? shape : NULL, &mesh)) {
        return false;
    }
    importer->scene->nodes[node].mesh = mesh;
    if (mesh == KILN_NONE) {
        return true;
    }
    bool is_skinned = importer->scene->meshes[mesh].influence_count > 0;
    return kiln_usd_animate_morphs(importer, prim, source.morphs, node) &&
           (!is_skinned || KILN_APPEND(&importer->ctx->scratch, &importer->skinned,
                                       (usd_skinned_mesh){prim, node}));
}
