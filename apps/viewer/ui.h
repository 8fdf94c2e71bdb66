/* The C face of Dear ImGui. Lengths are in the window's units. A widget returns whether the user
 * has just changed or pressed it. `id` tells apart widgets with the same label. */
#ifndef MESHKILN_VIEWER_UI_H
#define MESHKILN_VIEWER_UI_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct GLFWwindow;

/* Call it once the window's own callbacks are set: they are called too. */
void ui_start(struct GLFWwindow *window, float scale);
void ui_stop(void);
void ui_begin_frame(void);
void ui_end_frame(void);

bool ui_is_typing(void);
void ui_ignore_mouse(bool ignores);

typedef struct ui_area {
    float x, y;
    float width, height; /* 0: as needed */
    float pivot[2];      /* which point of it lies at x and y, from 0 to 1 */
} ui_area;

void ui_begin_panel(const char *name, ui_area area, bool takes_input);
void ui_end_panel(void);

typedef enum ui_tone { UI_PLAIN, UI_FAINT, UI_WARNING, UI_ERROR } ui_tone;

void ui_text(ui_tone tone, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ui_same_line(void);
bool ui_section(const char *label, bool starts_open);
bool ui_button(const char *label);
bool ui_checkbox(const char *label, bool *value);
bool ui_choice(size_t id, const char *text, bool is_chosen);
bool ui_slider(const char *label, double *value, double least, double most, const char *format);
bool ui_drag_three(const char *label, double values[3], double speed);
void ui_swatch(const float color[4]);
void ui_picture(unsigned texture, float width, float height);

/* A text box with a button. Enter presses that. */
bool ui_path_box(const char *button, char *text, size_t size, bool takes_focus);

/* Returns whether its children show, and then needs ui_end_branch(). */
bool ui_begin_branch(size_t id, const char *text, bool has_children, bool *is_chosen);
void ui_end_branch(void);

#ifdef __cplusplus
}
#endif

#endif
