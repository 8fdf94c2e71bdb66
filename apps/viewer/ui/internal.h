/* What the C++ files behind ui.h share. */
#ifndef MESHKILN_VIEWER_UI_INTERNAL_H
#define MESHKILN_VIEWER_UI_INTERNAL_H

#include "ui/ui.h"

#include <imgui.h>

namespace ui
{

constexpr ImU32 ACCENT = IM_COL32(52, 108, 200, 255);

/* fonts.cpp. The atlas has only the characters that have been shown, so all text that is not ours
 * passes through note_text(), which returns its argument. */
const char *note_text(const char *text);
bool has_new_characters();
void build_fonts(float size);

/* widgets.cpp. Draws the label, and makes the next widget fill the rest of the row. */
void start_row(const char *label);

} // namespace ui

#endif
