/* Some exporters print 1.5 as 1,5, which ASCII FBX reads as two numbers. That cannot be repaired,
 * but it can be detected: a list with no decimal point has too many numbers, or one such as "05".
 */
#include "formats/fbx/tree.h"

/* A record's values extend to the next record, so they include any comment before it. */
static kiln_span up_to_comment(kiln_span values)
{
    return kiln_take_until(&values, ';');
}

static bool has_point(kiln_span numbers)
{
    return memchr(numbers.data, '.', numbers.size) != NULL;
}

bool kiln_fbx_may_hide_commas(const fbx_tree *tree, const fbx_record *list)
{
    return !tree->is_binary && list && !list->first_child &&
           !has_point(up_to_comment(list->values));
}

const char *kiln_fbx_comma_advice(const fbx_tree *tree, const fbx_record *list)
{
    return kiln_fbx_may_hide_commas(tree, list) ? FBX_COMMA_ADVICE : "";
}

void kiln_fbx_warn_of_commas(const fbx_tree *tree, const fbx_record *list, size_t count,
                             size_t used)
{
    if (count > used && kiln_fbx_may_hide_commas(tree, list)) {
        kiln_warn(tree->ctx, KILN_WARNING_DROPPED, kiln_fbx_place(tree, list),
                  "\"%.*s\" has %zu elements and no decimal point, but only %zu are "
                  "used" FBX_COMMA_ADVICE,
                  KILN_SHOW(list->name), count, used);
    }
}

/* Takes a property's name, type and flags, and returns how many numbers may follow. */
static size_t take_labels(const fbx_tree *tree, const fbx_record *property, kiln_span *rest)
{
    kiln_fbx_take_text(tree, rest);
    kiln_span type = kiln_fbx_take_text(tree, rest);
    kiln_span flags = kiln_fbx_take_text(tree, rest);
    flags = property->name.size == 1 ? kiln_fbx_take_text(tree, rest) : flags;
    if (kiln_span_find(flags, "U")) { /* a user property, whose value is followed by its bounds */
        return SIZE_MAX;
    }
    if (kiln_span_starts(type, "Lcl ") || kiln_is_among(type, "Vector3D Vector ColorRGB Color")) {
        return 3;
    }
    return kiln_is_among(type, "double Number Float Real FieldOfView Intensity") ? 1 : SIZE_MAX;
}

/* No exporter prints an integer with a leading zero. */
static bool has_leading_zero(kiln_span numbers)
{
    for (size_t i = 3; i < numbers.size; i++) {
        const char *at = numbers.data + i;
        if (at[-2] == ',' && at[-1] == '0' && kiln_is_digit(at[0]) && kiln_is_digit(at[-3])) {
            return true;
        }
    }
    return false;
}

static bool has_decimal_commas(const fbx_tree *tree, const fbx_record *record)
{
    kiln_span rest = record->values;
    size_t max_count = SIZE_MAX;
    if (kiln_span_is(record->name, "P") || kiln_span_is(record->name, "Property")) {
        max_count = take_labels(tree, record, &rest);
    } else if (kiln_span_is(record->name, "Default") ||
               kiln_span_is(record->name, "DeformPercent")) {
        max_count = 1;
    } else if (tree->version >= 7000) { /* arrays declare their lengths */
        return false;
    }
    rest = up_to_comment(rest);
    if (has_point(rest) || memchr(rest.data, '"', rest.size)) {
        return false;
    }
    size_t count = 0;
    for (kiln_span numbers = rest; max_count < SIZE_MAX && count <= max_count &&
                                   kiln_fbx_take(tree, &numbers, &(fbx_value){0});) {
        count++;
    }
    return count > max_count || has_leading_zero(rest);
}

bool kiln_fbx_check_commas(const fbx_tree *tree)
{
    const fbx_record *record = tree->root.first_child;
    while (record && !has_decimal_commas(tree, record)) {
        record = record->first_child ? record->first_child : kiln_fbx_skip(record, &tree->root);
    }
    if (!record) {
        return true;
    }
    kiln_span rest = kiln_span_trim(record->values);
    kiln_span line = kiln_take_line(&rest);
    return kiln_fail(
        tree->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place(tree, record),
        "the numbers in '%.*s' have decimal commas, which look like the commas between "
        "numbers; export the file again as binary or with decimal points",
        KILN_SHOW(line));
}
