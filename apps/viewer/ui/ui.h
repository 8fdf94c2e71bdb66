/* A C interface to Dear ImGui. Lengths are in the window's units. A widget returns whether the user
 * has just changed or pressed it. A widget with a `label` is a row: the label, then the widget. */
#ifndef MESHKILN_VIEWER_UI_H
#define MESHKILN_VIEWER_UI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct GLFWwindow;

/* frame.cpp. Start it once the window's own callbacks are set: they are called too. */
void ui_start(struct GLFWwindow *window, float scale);
void ui_stop(void);
void ui_begin_frame(void);

/* Returns whether another frame is needed, to show characters that the font has just gained. */
bool ui_end_frame(void);

bool ui_is_typing(void);
bool ui_has_popup(void); /* a menu, a list or a dialog is open */
void ui_ignore_mouse(bool ignores);

/* These act at the start of a later frame. The field keeps what was typed. */
void ui_close_popups(void);
void ui_stop_typing(void);
bool ui_is_about_to_stop_typing(void);

/* The same number throughout one drag of a widget, and never 0. */
uint32_t ui_gesture(void);

/* The height of a row of widgets. */
float ui_row_height(void);

/* layout.cpp */

typedef struct ui_area {
    float x, y;
    float width, height; /* 0: as needed */
    float pivot[2];      /* which point of it lies at x and y, from 0 to 1 */
} ui_area;

typedef enum ui_panel_kind {
    UI_DOCKED,
    UI_FLOATING,
    UI_CAPTION /* takes no input */
} ui_panel_kind;

void ui_begin_panel(const char *name, ui_area area, ui_panel_kind kind);
void ui_end_panel(void);

/* A part of a panel that scrolls. A height of 0 takes the rest, and a negative one all but that. */
void ui_begin_region(const char *name, float height, bool is_inset);
void ui_end_region(void);

/* These are handles that the user drags to change `*size`. The first is a panel's right edge. */
void ui_edge_handle(ui_area edge, float *size);
void ui_divider(float *size);

/* Each of these that returns true needs its ui_end function. */
bool ui_begin_menu_bar(void);
void ui_end_menu_bar(void);
bool ui_begin_menu(const char *label);
void ui_end_menu(void);
bool ui_begin_dialog(const char *title, float width);
void ui_end_dialog(bool closes);
bool ui_begin_choice(const char *label, const char *current);
void ui_end_choice(void);

bool ui_menu_item(const char *label, const char *keys, bool is_checked, bool is_enabled);
bool ui_section(const char *label, bool starts_open);
bool ui_subsection(const char *text);
void ui_separator(void);
void ui_same_line(void);

/* Tells apart the widgets up to ui_pop_id() from others with the same labels. */
void ui_push_id(size_t id);
void ui_pop_id(void);

/* Lists of many rows draw only those from `*first` to `*end`, and then call ui_end_rows(). */
void ui_begin_rows(size_t count, size_t *first, size_t *end);
void ui_end_rows(size_t count);
void ui_scroll_to_row(size_t row);

/* widgets.cpp */

typedef enum ui_tone { UI_PLAIN, UI_FAINT, UI_WARNING, UI_ERROR } ui_tone;

void ui_text(ui_tone tone, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ui_value(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Text that stays on one line, level with the widgets beside it. */
void ui_inline_text(ui_tone tone, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ui_tooltip(const char *text); /* of the last widget */
bool ui_button(const char *text);

typedef enum ui_icon { UI_PLAY, UI_PAUSE, UI_STEP_BACK, UI_STEP_FORWARD } ui_icon;
bool ui_icon_button(ui_icon icon);

bool ui_checkbox(const char *label, bool *value);
bool ui_option(size_t id, const char *text, bool is_chosen);

typedef struct ui_range {
    double least, most;
    double speed; /* per unit of dragging; 0 makes it a slider */
} ui_range;

bool ui_numbers(const char *label, double *values, size_t count, ui_range range);
bool ui_integer(const char *label, double *value);

/* These two have no label. A negative `width` is all but that much of the line. */
bool ui_timeline(double *seconds, double duration, const char *caption, float width);
bool ui_small_number(const char *format, double *value, ui_range range, float width);

/* sRGB and alpha. */
bool ui_color(const char *label, float color[4], bool has_alpha);
void ui_picture(unsigned texture, float width, float height);

/* Shows `current`. Returns the new text, until the next call, once typing has ended; or NULL. */
const char *ui_text_box(const char *label, const char *current, const char *hint, bool takes_focus);

typedef struct ui_path_box {
    char *text;
    size_t size;
    const char *hint;
    float spare_width; /* of the line */
    bool takes_focus;
    void (*complete)(char *text, size_t size); /* for Tab */
    bool is_active;                            /* set by the call */
} ui_path_box;

/* Returns whether Enter was pressed in it. */
bool ui_edit_path(ui_path_box *box);

typedef struct ui_row {
    uint32_t id;
    unsigned depth;
    const char *text, *note;
    bool is_selected, is_faint;
    bool has_children, is_open;
    bool can_drag;
} ui_row;

typedef enum ui_row_event {
    UI_NOTHING,
    UI_CLICKED,
    UI_DOUBLE_CLICKED,
    UI_TOGGLED,
    UI_DROPPED_ON
} ui_row_event;

/* A row of a tree or a list. `*dragged` gets the id of a row that has been dropped on it. */
ui_row_event ui_tree_row(const ui_row *row, uint32_t *dragged);

/* drawing.cpp. These draw over the picture and below the panels. Colours are 0xRRGGBBAA. */

typedef struct ui_point {
    float x, y;
} ui_point;

void ui_draw_line(ui_point from, ui_point to, uint32_t color, float width);
void ui_draw_disc(ui_point centre, float radius, uint32_t color);
void ui_draw_polygon(const ui_point *corners, size_t count, uint32_t color); /* convex */
void ui_draw_label(ui_point corner, const char *text);

#ifdef __cplusplus
}
#endif

#endif
