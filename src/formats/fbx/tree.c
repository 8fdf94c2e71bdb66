#include "formats/fbx/tree.h"

#include <math.h>

kiln_place kiln_fbx_place(const fbx_tree *tree, const fbx_record *record)
{
    if (!record || !record->name.data) {
        return kiln_in_file(tree->ctx->name);
    }
    return (tree->is_binary ? kiln_in_bytes : kiln_in_text)(tree->ctx->name, tree->source,
                                                            record->name.data);
}

static fbx_record *first_named(fbx_record *record, kiln_span name)
{
    while (record && !kiln_span_equal(record->name, name)) {
        record = record->next;
    }
    return record;
}

fbx_record *kiln_fbx_child(const fbx_record *record, const char *name)
{
    return record ? first_named(record->first_child, kiln_span_of(name)) : NULL;
}

fbx_record *kiln_fbx_next(const fbx_record *record)
{
    return record ? first_named(record->next, record->name) : NULL;
}

kiln_span kiln_fbx_values(const fbx_record *record)
{
    return record ? record->values : kiln_span_of("");
}

bool kiln_fbx_take(const fbx_tree *tree, kiln_span *rest, fbx_value *out)
{
    return tree->is_binary ? kiln_fbx_take_binary(tree, rest, out) : kiln_fbx_take_ascii(rest, out);
}

kiln_span kiln_fbx_take_text(const fbx_tree *tree, kiln_span *rest)
{
    fbx_value value;
    return kiln_fbx_take(tree, rest, &value) && value.kind == FBX_TEXT ? value.text
                                                                       : kiln_span_of("");
}

kiln_span kiln_fbx_text(const fbx_tree *tree, const fbx_record *record, const char *child)
{
    kiln_span rest = kiln_fbx_values(kiln_fbx_child(record, child));
    return kiln_fbx_take_text(tree, &rest);
}

double kiln_fbx_number(const fbx_tree *tree, const fbx_record *record, const char *child,
                       double otherwise)
{
    kiln_span rest = kiln_fbx_values(kiln_fbx_child(record, child));
    fbx_value value;
    bool is_number =
        kiln_fbx_take(tree, &rest, &value) && value.kind != FBX_TEXT && value.kind != FBX_ARRAY;
    return is_number && isfinite(value.number) ? value.number : otherwise;
}
