#include "document/yaml_path.h"

#include <stdio.h>
#include <stdlib.h>

enum { KEY_TAG = 'k', INDEX_TAG = 'i' };

static void append(yaml_path *path, const char *bytes, size_t size)
{
    path->is_too_long |= size > sizeof path->steps - path->size;
    if (!path->is_too_long) {
        memcpy(path->steps + path->size, bytes, size);
        path->size += size;
    }
}

static yaml_path with_step(const yaml_path *path, char tag, const char *text)
{
    yaml_path out = *path;
    append(&out, &tag, 1);
    append(&out, text, strlen(text) + 1);
    out.size = out.is_too_long ? path->size : out.size;
    return out;
}

yaml_path path_with_key(const yaml_path *path, const char *key)
{
    return with_step(path, KEY_TAG, key);
}

yaml_path path_with_index(const yaml_path *path, uint32_t index)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%u", index);
    return with_step(path, INDEX_TAG, digits);
}

yaml_path path_joined(const yaml_path *path, const yaml_path *rest)
{
    yaml_path out = *path;
    out.is_too_long |= rest->is_too_long;
    append(&out, rest->steps, rest->size);
    return out;
}

yaml_path path_of_keys(const char *const *keys)
{
    yaml_path path = {0};
    for (; *keys; keys++) {
        path = path_with_key(&path, *keys);
    }
    return path;
}

bool path_next(const yaml_path *path, size_t *offset, yaml_step *out)
{
    if (*offset >= path->size) {
        return false;
    }
    const char *step = path->steps + *offset;
    *offset += strlen(step) + 1;
    *out = *step == KEY_TAG ? (yaml_step){.key = step + 1}
                            : (yaml_step){.index = (uint32_t)strtoul(step + 1, NULL, 10)};
    return true;
}

yaml_path path_parent(const yaml_path *path, yaml_step *last)
{
    yaml_path out = *path;
    yaml_step step = {0};
    for (size_t start = 0, end = 0; path_next(path, &end, &step); start = end) {
        out.size = start;
    }
    if (last) {
        *last = step;
    }
    return out;
}

bool path_starts_with(const yaml_path *path, const yaml_path *prefix)
{
    return path->size >= prefix->size && memcmp(path->steps, prefix->steps, prefix->size) == 0;
}

bool path_equals(const yaml_path *a, const yaml_path *b)
{
    return a->size == b->size && path_starts_with(a, b);
}

yaml_path path_after_removal(const yaml_path *path, const yaml_path *removed)
{
    yaml_step gone;
    yaml_step step;
    yaml_path list = path_parent(removed, &gone);
    size_t offset = list.size;
    if (!path_starts_with(path, &list) || !path_next(path, &offset, &step) || step.key ||
        step.index <= gone.index) {
        return *path;
    }
    yaml_path out = path_with_index(&list, step.index - 1);
    append(&out, path->steps + offset, path->size - offset);
    return out;
}

const tree_node *yaml_child(const tree_node *node, yaml_step step)
{
    if (step.key) {
        return kiln_tree_get(node, step.key);
    }
    bool has_item = node && node->kind == TREE_LIST && step.index < node->items.count;
    return has_item ? node->items.items[step.index] : NULL;
}

const tree_node *yaml_find(const tree_node *node, const yaml_path *path)
{
    yaml_step step;
    for (size_t offset = 0; node && path_next(path, &offset, &step);) {
        node = yaml_child(node, step);
    }
    return path->is_too_long ? NULL : node;
}
