#include "panels/panels.h"

void queue_edit(viewer *self, const field_edit *edit)
{
    if (self->edit_count < KILN_COUNT_OF(self->edits)) {
        self->edits[self->edit_count++] = *edit;
    }
}

void queue_text(viewer *self, field_action action, yaml_path key, const char *text)
{
    field_edit edit = {.action = action, .key = key};
    snprintf(edit.text, sizeof edit.text, "%s", text);
    queue_edit(self, &edit);
}

static bool make_edit(world *all, const field_edit *edit)
{
    switch (edit->action) {
    case SET_FLOW:
        return set_value(all, &edit->key, edit->text, ui_gesture());
    case SET_TEXT:
        return set_text_value(all, &edit->key, edit->text);
    case SET_NUMBERS:
        return set_numbers(all, &edit->key, edit->numbers, edit->count, ui_gesture());
    case REMOVE_KEY:
        return set_value(all, &edit->key, NULL, 0);
    case UNSHARE_MATERIAL:
        return unshare_material(all, &edit->key);
    case SET_NAME:
        return rename_selection(all, edit->text);
    case SET_PARENT:
        return reparent_selection(all, edit->parent, edit->joint);
    case SET_TRANSFORM:
        return set_transform(all, &edit->transform, ui_gesture());
    case SET_CLIP:
        return choose_clip(all, edit->clip);
    case SET_KEYFRAME:
        return add_keyframe(all);
    }
    return false;
}

/* After a refusal nothing else happens, so that its notice stays. */
void make_queued_edits(viewer *self)
{
    bool ok = true;
    for (size_t i = 0; ok && i < self->edit_count; i++) {
        ok = make_edit(&self->world, &self->edits[i]);
    }
    self->edit_count = 0;
    self->waiting_key = ok ? self->waiting_key : 0;
}

void numbers_field(viewer *self, const char *label, yaml_path key, const double *fallback,
                   size_t count, ui_range range)
{
    field_edit edit = {.action = SET_NUMBERS, .key = key};
    edit.count = kiln_tree_numbers(selected_value(&self->world, &key), edit.numbers);
    if (!edit.count) {
        edit.count = count;
        memcpy(edit.numbers, fallback, count * sizeof *fallback);
    }
    if (ui_numbers(label, edit.numbers, edit.count, range)) {
        queue_edit(self, &edit);
    }
}

void number_field(viewer *self, const char *label, yaml_path key, double fallback, ui_range range)
{
    numbers_field(self, label, key, &fallback, 1, range);
}

void integer_field(viewer *self, const char *label, yaml_path key, double fallback)
{
    field_edit edit = {.action = SET_NUMBERS, .key = key, .count = 1};
    if (!kiln_tree_numbers(selected_value(&self->world, &key), edit.numbers)) {
        edit.numbers[0] = fallback;
    }
    if (ui_integer(label, edit.numbers)) {
        queue_edit(self, &edit);
    }
}

void vector_field(viewer *self, const char *label, yaml_path key, double speed)
{
    numbers_field(self, label, key, (double[3]){0}, 3, (ui_range){-1e9, 1e9, speed});
}

void color_field(viewer *self, const char *label, yaml_path key, const float fallback[4])
{
    float color[4];
    char text[16];
    unsigned bytes[4];
    if (!kiln_tree_is_color(selected_value(&self->world, &key), color)) {
        memcpy(color, fallback, 3 * sizeof *color);
        color[3] = 1;
    }
    if (!ui_color(label, color, color[3] < 1)) {
        return;
    }
    for (size_t i = 0; i < 4; i++) {
        bytes[i] = (unsigned)nearbyintf(UINT8_MAX * kiln_unit_clamp(color[i]));
    }
    snprintf(text, sizeof text,
             bytes[3] < UINT8_MAX ? "\"#%02x%02x%02x%02x\"" : "\"#%02x%02x%02x\"", bytes[0],
             bytes[1], bytes[2], bytes[3]);
    queue_text(self, SET_FLOW, key, text);
}

void flag_field(viewer *self, const char *label, yaml_path key, bool fallback)
{
    bool value = false;
    if (!kiln_tree_is_flag(selected_value(&self->world, &key), &value)) {
        value = fallback;
    }
    if (ui_checkbox(label, &value)) {
        queue_text(self, SET_FLOW, key, value ? "true" : "false");
    }
}

void text_field(viewer *self, const char *label, yaml_path key, const char *hint)
{
    const tree_node *value = selected_value(&self->world, &key);
    const char *typed =
        ui_text_box(label, value && value->kind == TREE_TEXT ? value->text : "", hint, false);
    if (typed) {
        queue_text(self, *typed ? SET_TEXT : REMOVE_KEY, key, typed);
    }
}

void choice_field(viewer *self, const char *label, yaml_path key, const char *current,
                  const char *const *choices)
{
    if (!ui_begin_choice(label, current)) {
        return;
    }
    for (size_t i = 0; choices[i]; i++) {
        if (ui_option(i, choices[i], strcmp(choices[i], current) == 0)) {
            queue_text(self, SET_TEXT, key, choices[i]);
        }
    }
    ui_end_choice();
}
