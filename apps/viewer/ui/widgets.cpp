#include "ui/internal.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace
{

constexpr float LABEL_SHARE = 0.32F;
constexpr size_t TEXT_SIZE = 4096;
constexpr char DRAGGED_ROW[] = "row";

ImU32 color_of(ui_tone tone)
{
    const ImU32 colors[] = {ImGui::GetColorU32(ImGuiCol_Text),
                            ImGui::GetColorU32(ImGuiCol_TextDisabled), IM_COL32(255, 204, 92, 255),
                            IM_COL32(255, 120, 108, 255)};
    return colors[tone];
}

__attribute__((format(printf, 3, 0))) void put_text(ui_tone tone, bool wraps, const char *format,
                                                    va_list arguments)
{
    char text[TEXT_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    ImGui::PushStyleColor(ImGuiCol_Text, color_of(tone));
    ImGui::PushTextWrapPos(wraps ? 0 : -1);
    ImGui::TextUnformatted(ui::note_text(text));
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
}

bool edit_numbers(double *values, size_t count, ui_range range, const char *format)
{
    const int n = static_cast<int>(count);
    if (range.speed == 0) {
        return ImGui::SliderScalarN("", ImGuiDataType_Double, values, n, &range.least, &range.most,
                                    format, ImGuiSliderFlags_AlwaysClamp);
    }
    return ImGui::DragScalarN("", ImGuiDataType_Double, values, n, static_cast<float>(range.speed),
                              &range.least, &range.most, format, ImGuiSliderFlags_AlwaysClamp);
}

int on_tab(ImGuiInputTextCallbackData *data)
{
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%s", data->Buf);
    static_cast<ui_path_box *>(data->UserData)->complete(text, sizeof text);
    data->DeleteChars(0, data->BufTextLen);
    data->InsertChars(0, text);
    return 0;
}

void draw_arrow(ImVec2 centre, float size, bool points_down)
{
    const ImVec2 tip = points_down ? ImVec2{0, size} : ImVec2{size, 0};
    const ImVec2 side = {-tip.y, tip.x};
    ImGui::GetWindowDrawList()->AddTriangleFilled(
        {centre.x + tip.x, centre.y + tip.y},
        {centre.x - 0.6F * tip.x + side.x, centre.y - 0.6F * tip.y + side.y},
        {centre.x - 0.6F * tip.x - side.x, centre.y - 0.6F * tip.y - side.y}, color_of(UI_PLAIN));
}

bool take_drop(const ui_row *row, uint32_t *dragged)
{
    if (row->can_drag && ImGui::BeginDragDropSource()) {
        ImGui::SetDragDropPayload(DRAGGED_ROW, &row->id, sizeof row->id);
        ImGui::TextUnformatted(row->text);
        ImGui::EndDragDropSource();
    }
    const ImGuiPayload *payload = nullptr;
    if (dragged != nullptr && ImGui::BeginDragDropTarget()) {
        payload = ImGui::AcceptDragDropPayload(DRAGGED_ROW);
        if (payload != nullptr) {
            memcpy(dragged, payload->Data, sizeof *dragged);
        }
        ImGui::EndDragDropTarget();
    }
    return payload != nullptr;
}

} // namespace

void ui::start_row(const char *label)
{
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x * LABEL_SHARE;
    const ImVec4 clip = {corner.x, corner.y, corner.x + width, corner.y + ImGui::GetFrameHeight()};
    ImGui::GetWindowDrawList()->AddText(nullptr, 0,
                                        {corner.x, corner.y + ImGui::GetStyle().FramePadding.y},
                                        color_of(UI_FAINT), note_text(label), nullptr, 0, &clip);
    ImGui::Dummy({width, ImGui::GetFrameHeight()});
    if (ImGui::IsItemHovered() && ImGui::CalcTextSize(label).x > width) {
        ImGui::SetTooltip("%s", label);
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-1);
}

// NOLINTBEGIN(cert-dcl50-cpp): these are for C

void ui_text(ui_tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_text(tone, true, format, arguments);
    va_end(arguments);
}

void ui_value(const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ui::start_row(label);
    ImGui::AlignTextToFramePadding();
    put_text(UI_PLAIN, true, format, arguments);
    va_end(arguments);
}

void ui_inline_text(ui_tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ImGui::AlignTextToFramePadding();
    put_text(tone, false, format, arguments);
    va_end(arguments);
}

// NOLINTEND(cert-dcl50-cpp)

void ui_tooltip(const char *text)
{
    if (ImGui::IsItemHovered()) {
        ImGui::SetTooltip("%s", text);
    }
}

bool ui_button(const char *text)
{
    return ImGui::Button(text);
}

bool ui_icon_button(ui_icon icon)
{
    const float side = ImGui::GetFrameHeight();
    ImGui::PushID(icon == UI_PAUSE ? UI_PLAY : icon);
    bool is_pressed = ImGui::Button("", {1.25F * side, side});
    ImGui::PopID();
    const float size = side / 5;
    const ImVec2 centre = {ImGui::GetItemRectMin().x + 0.625F * side,
                           ImGui::GetItemRectMin().y + side / 2};
    const float direction = icon == UI_STEP_BACK ? -1 : 1;
    auto draw_bar = [&](float offset) {
        const float x = centre.x + offset * size;
        ImGui::GetWindowDrawList()->AddRectFilled(
            {x - size / 4, centre.y - size}, {x + size / 4, centre.y + size}, color_of(UI_PLAIN));
    };
    if (icon == UI_PAUSE) {
        draw_bar(-0.55F);
        draw_bar(0.55F);
    } else if (icon == UI_PLAY) {
        draw_arrow(centre, 1.2F * size, false);
    } else {
        draw_arrow({centre.x - direction * size / 3, centre.y}, direction * size, false);
        draw_bar(direction);
    }
    return is_pressed;
}

bool ui_checkbox(const char *label, bool *value)
{
    ui::start_row(label);
    ImGui::PushID(label);
    bool changed = ImGui::Checkbox("", value);
    ImGui::PopID();
    return changed;
}

/* The text is drawn apart from the label, where "##" would have a meaning. */
bool ui_option(size_t id, const char *text, bool is_chosen)
{
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::PushID(static_cast<int>(id));
    ImGui::PushStyleColor(ImGuiCol_Header, ui::ACCENT);
    bool is_pressed = ImGui::Selectable("", is_chosen);
    ImGui::PopStyleColor();
    ImGui::PopID();
    ImGui::GetWindowDrawList()->AddText(corner, color_of(UI_PLAIN), ui::note_text(text));
    return is_pressed;
}

bool ui_numbers(const char *label, double *values, size_t count, ui_range range)
{
    ui::start_row(label);
    ImGui::PushID(label);
    bool changed =
        edit_numbers(values, count, range, range.speed > 0 && range.speed < 1e-3 ? "%.5g" : "%.3f");
    ImGui::PopID();
    return changed;
}

bool ui_integer(const char *label, double *value)
{
    ui::start_row(label);
    ImGui::PushID(label);
    bool changed = edit_numbers(value, 1, {-1e9, 1e9, 0.1}, "%.0f");
    ImGui::PopID();
    *value = std::round(*value);
    return changed;
}

bool ui_timeline(double *seconds, double duration, const char *caption, float width)
{
    const double start = 0;
    ImGui::SetNextItemWidth(width);
    return ImGui::SliderScalar("##time", ImGuiDataType_Double, seconds, &start, &duration, caption,
                               ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
}

bool ui_small_number(const char *format, double *value, ui_range range, float width)
{
    ImGui::SetNextItemWidth(width);
    ImGui::PushID(format);
    bool changed = edit_numbers(value, 1, range, format);
    ImGui::PopID();
    return changed;
}

bool ui_color(const char *label, float color[4], bool has_alpha)
{
    ui::start_row(label);
    ImGui::PushID(label);
    bool changed = ImGui::ColorEdit4(
        "", color,
        ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions |
            (has_alpha ? ImGuiColorEditFlags_AlphaBar : ImGuiColorEditFlags_NoAlpha));
    ImGui::PopID();
    return changed;
}

void ui_picture(unsigned texture, float width, float height)
{
    // ImTextureID is a pointer before ImGui 1.91.4 and an integer since. Only this cast takes both.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    ImGui::Image((ImTextureID) static_cast<uintptr_t>(texture), {width, height});
}

/* ImGui gives the typed text only while the box is active, so it is kept for the frame after. A box
 * that has just been clicked leaves it alone, since the box before may not have been drawn yet. */
const char *ui_text_box(const char *label, const char *current, const char *hint, bool takes_focus)
{
    static char typed[TEXT_SIZE];
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%s", current);
    ui::start_row(label);
    ImGui::PushID(label);
    if (takes_focus) {
        ImGui::SetKeyboardFocusHere();
    }
    if (ImGui::InputTextWithHint("", ui::note_text(hint), text, sizeof text,
                                 ImGuiInputTextFlags_AutoSelectAll) ||
        (ImGui::IsItemActive() && !ImGui::IsItemActivated())) {
        memcpy(typed, text, sizeof typed);
    }
    ui::note_text(text);
    bool is_done = ImGui::IsItemDeactivatedAfterEdit() && strcmp(typed, current) != 0;
    ImGui::PopID();
    return is_done ? typed : nullptr;
}

bool ui_edit_path(ui_path_box *box)
{
    ImGui::SetNextItemWidth(-std::max(box->spare_width, 1.0F));
    if (box->takes_focus) {
        ImGui::SetKeyboardFocusHere();
    }
    bool is_entered = ImGui::InputTextWithHint(
        "##path", box->hint, box->text, box->size,
        ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CallbackCompletion, on_tab, box);
    ui::note_text(box->text);
    box->is_active = ImGui::IsItemActive();
    return is_entered;
}

ui_row_event ui_tree_row(const ui_row *row, uint32_t *dragged)
{
    const float unit = ImGui::GetFontSize();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float text_x = corner.x + unit * (1.2F + 0.8F * static_cast<float>(row->depth));
    ImGui::PushID(static_cast<int>(row->id));
    ImGui::PushStyleColor(ImGuiCol_Header, ui::ACCENT);
    ImGui::PushStyleColor(ImGuiCol_HeaderHovered, row->is_selected
                                                      ? ui::ACCENT
                                                      : ImGui::GetColorU32(ImGuiCol_HeaderHovered));
    bool is_clicked = ImGui::Selectable("", row->is_selected,
                                        ImGuiSelectableFlags_AllowDoubleClick |
                                            ImGuiSelectableFlags_DontClosePopups);
    ImGui::PopStyleColor(2);
    bool is_dropped_on = take_drop(row, dragged);
    ImGui::PopID();
    if (row->has_children) {
        draw_arrow({text_x - 0.6F * unit, corner.y + unit / 2}, unit / 4, row->is_open);
    }
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->AddText({text_x, corner.y},
                  color_of(row->is_faint && !row->is_selected ? UI_FAINT : UI_PLAIN),
                  ui::note_text(row->text));
    list->AddText({text_x + ImGui::CalcTextSize(row->text).x + unit / 2, corner.y},
                  row->is_selected ? IM_COL32(196, 214, 244, 255) : color_of(UI_FAINT),
                  ui::note_text(row->note));
    if (is_dropped_on || !is_clicked) {
        return is_dropped_on ? UI_DROPPED_ON : UI_NOTHING;
    }
    if (row->has_children && ImGui::GetMousePos().x < text_x) {
        return UI_TOGGLED;
    }
    return ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) ? UI_DOUBLE_CLICKED : UI_CLICKED;
}
