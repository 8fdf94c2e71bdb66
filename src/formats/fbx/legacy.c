/* Before version 6, models are top-level records that contain their materials and skin links. This
 * converts them to connected objects, as in later versions. */
#include "formats/fbx/reader.h"

static fbx_object *named_in(fbx_reader *fbx, kiln_span *values, bool *has_more)
{
    fbx_value id;
    *has_more = kiln_fbx_take(&fbx->tree, values, &id);
    return *has_more ? kiln_fbx_find(fbx, &id) : NULL;
}

static bool connect_children(fbx_reader *fbx, fbx_object *model)
{
    kiln_span rest = kiln_fbx_values(kiln_fbx_child(model->record, "Children"));
    for (bool has_more = true; has_more;) {
        fbx_object *child = named_in(fbx, &rest, &has_more);
        if (child && !kiln_fbx_connect(fbx, child, model, kiln_span_of(""))) {
            return false;
        }
    }
    return true;
}

static bool connect_contents(fbx_reader *fbx, fbx_object *model)
{
    for (const fbx_record *record = model->record->first_child; record; record = record->next) {
        if (!kiln_is_among(record->name, "Material Link")) {
            continue;
        }
        kiln_span rest = record->values;
        fbx_object *bone =
            kiln_span_is(record->name, "Link") ? named_in(fbx, &rest, &(bool){false}) : NULL;
        fbx_object *content = kiln_fbx_add_object(fbx, record, NULL);
        if (!content || !kiln_fbx_connect(fbx, content, model, kiln_span_of("")) ||
            (bone && !kiln_fbx_connect(fbx, bone, content, kiln_span_of("")))) {
            return false;
        }
    }
    return true;
}

/* A model with no channels of its own takes its rest pose from the first take. */
static void use_first_take_as_rest(fbx_reader *fbx)
{
    const fbx_record *take = kiln_fbx_child(kiln_fbx_child(&fbx->tree.root, "Takes"), "Take");
    for (const fbx_record *record = kiln_fbx_child(take, "Model"); record;
         record = kiln_fbx_next(record)) {
        kiln_span rest = record->values;
        fbx_object *model = named_in(fbx, &rest, &(bool){false});
        if (model && !model->rest_channels) {
            model->rest_channels = kiln_fbx_child(record, "Channel");
        }
    }
}

bool kiln_fbx_read_legacy_objects(fbx_reader *fbx)
{
    const fbx_tree *tree = &fbx->tree;
    for (const fbx_record *record = kiln_fbx_child(&tree->root, "Model"); record;
         record = kiln_fbx_next(record)) {
        kiln_span rest = record->values;
        fbx_value id;
        fbx_object *model =
            kiln_fbx_add_object(fbx, record, kiln_fbx_take(tree, &rest, &id) ? &id : NULL);
        if (!model) {
            return false;
        }
        model->type = kiln_fbx_text(tree, record, "Type");
        model->rest_channels = kiln_fbx_child(record, "Channel");
    }
    use_first_take_as_rest(fbx);
    for (size_t i = 0, count = fbx->objects.count; i < count; i++) {
        if (!connect_children(fbx, fbx->objects.items[i]) ||
            !connect_contents(fbx, fbx->objects.items[i])) {
            return false;
        }
    }
    const fbx_record *video =
        kiln_fbx_child(kiln_fbx_child(kiln_fbx_child(&tree->root, "Media"), "Video"), "Video");
    kiln_warn_about(fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place(tree, video), NULL,
                    video != NULL, "the textures of an FBX file as old as version %u are left out",
                    tree->version);
    return true;
}
