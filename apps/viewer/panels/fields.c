#include "panels/panels.h"

static bool changed_numbers(viewer *self, const yaml_path *key, const double *values, size_t count)
{
    set_numbers(&self->world, key, values, count, ui_gesture());
    return true;
}

bool number_field(viewer *self, const char *label, yaml_path key, double fallback, ui_range range)
{
    double values[4] = {fallback};
    kiln_tree_numbers(selected_value(&self->world, &key), values);
    return ui_numbers(label, values, 1, range) && changed_numbers(self, &key, values, 1);
}

bool vector_field(viewer *self, const char *label, yaml_path key, double speed)
{
    double values[4] = {0};
    size_t count = kiln_tree_numbers(selected_value(&self->world, &key), values);
    count = count ? count : 3;
    return ui_numbers(label, values, count, (ui_range){-1e9, 1e9, speed}) &&
           changed_numbers(self, &key, values, count);
}

bool color_field(viewer *self, const char *label, yaml_path key, const float fallback[4])
{
    float color[4];
    char text[16];
    unsigned bytes[4];
    if (!kiln_tree_is_color(selected_value(&self->world, &key), color)) {
        memcpy(color, fallback, 3 * sizeof *color);
        color[3] = 1;
    }
    if (!ui_color(label, color, color[3] < 1)) {
        return false;
    }
    for (size_t i = 0; i < 4; i++) {
        bytes[i] = (unsigned)nearbyintf(UINT8_MAX * kiln_unit_clamp(color[i]));
    }
    snprintf(text, sizeof text,
             bytes[3] < UINT8_MAX ? "\"#%02x%02x%02x%02x\"" : "\"#%02x%02x%02x\"", bytes[0],
             bytes[1], bytes[2], bytes[3]);
    set_value(&self->world, &key, text, ui_gesture());
    return true;
}

bool flag_field(viewer *self, const char *label, yaml_path key, bool fallback)
{
    bool value = false;
    if (!kiln_tree_is_flag(selected_value(&self->world, &key), &value)) {
        value = fallback;
    }
    if (!ui_checkbox(label, &value)) {
        return false;
    }
    set_value(&self->world, &key, value ? "true" : "false", 0);
    return true;
}

bool text_field(viewer *self, const char *label, yaml_path key, const char *hint)
{
    const tree_node *value = selected_value(&self->world, &key);
    const char *typed =
        ui_text_box(label, value && value->kind == TREE_TEXT ? value->text : "", hint, false);
    if (typed && *typed) {
        set_text_value(&self->world, &key, typed);
    } else if (typed) {
        set_value(&self->world, &key, NULL, 0);
    }
    return typed != NULL;
}

bool choice_field(viewer *self, const char *label, yaml_path key, const char *current,
                  const char *const *choices)
{
    const char *chosen = NULL;
    if (!ui_begin_choice(label, current)) {
        return false;
    }
    for (size_t i = 0; choices[i]; i++) {
        chosen = ui_option(i, choices[i], strcmp(choices[i], current) == 0) ? choices[i] : chosen;
    }
    ui_end_choice();
    if (chosen) {
        set_text_value(&self->world, &key, chosen);
    }
    return chosen != NULL;
}
