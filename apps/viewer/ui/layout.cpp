/* Panels, menus, dialogs and lists. */
#include "ui/internal.h"

#include <algorithm>

namespace
{

constexpr ImGuiWindowFlags FIXED = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                   ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing;

float rows_start;

float list_row_height()
{
    return ImGui::GetTextLineHeightWithSpacing();
}

/* Follows the pointer along one axis while the last item is dragged. */
void drag_handle(bool is_vertical, float *size)
{
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(is_vertical ? ImGuiMouseCursor_ResizeNS : ImGuiMouseCursor_ResizeEW);
        ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                                  ui::ACCENT);
    }
    if (ImGui::IsItemActive()) {
        const ImVec2 low = ImGui::GetItemRectMin();
        const ImVec2 high = ImGui::GetItemRectMax();
        const ImVec2 pointer = ImGui::GetMousePos();
        *size += is_vertical ? pointer.y - (low.y + high.y) / 2 : pointer.x - (low.x + high.x) / 2;
    }
}

} // namespace

void ui_begin_panel(const char *name, ui_area area, ui_panel_kind kind)
{
    const ImGuiWindowFlags flags[] = {
        ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
            ImGuiWindowFlags_NoBringToFrontOnFocus,
        ImGuiWindowFlags_None, ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoScrollbar};
    ImGui::SetNextWindowPos({area.x, area.y}, ImGuiCond_Always, {area.pivot[0], area.pivot[1]});
    ImGui::SetNextWindowSize({area.width, area.height});
    ImGui::SetNextWindowBgAlpha(kind == UI_CAPTION ? 0.85F : 1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding,
                        kind == UI_DOCKED ? 0 : ImGui::GetStyle().PopupRounding);
    ImGui::Begin(name, nullptr, FIXED | flags[kind]);
    ImGui::PopStyleVar();
}

void ui_end_panel()
{
    ImGui::End();
}

void ui_begin_region(const char *name, float height, bool is_inset)
{
    ImGui::PushStyleColor(ImGuiCol_ChildBg, is_inset ? ImGui::GetColorU32(ImGuiCol_FrameBg) : 0);
    ImGui::BeginChild(name, {0, height});
    ImGui::PopStyleColor();
}

void ui_end_region()
{
    ImGui::EndChild();
}

void ui_edge_handle(ui_area edge, float *size)
{
    const ImVec2 cursor = ImGui::GetCursorScreenPos();
    const ImVec2 corner = {edge.x - edge.width, edge.y};
    ImGui::PushClipRect(corner, {edge.x, edge.y + edge.height}, false);
    ImGui::SetCursorScreenPos(corner);
    ImGui::InvisibleButton("edge", {edge.width, std::max(edge.height, 1.0F)});
    drag_handle(false, size);
    ImGui::PopClipRect();
    ImGui::SetCursorScreenPos(cursor);
}

void ui_divider(float *size)
{
    ImGui::InvisibleButton("divider", {std::max(ImGui::GetContentRegionAvail().x, 1.0F),
                                       ImGui::GetStyle().ItemSpacing.y});
    drag_handle(true, size);
}

bool ui_begin_menu_bar()
{
    return ImGui::BeginMainMenuBar();
}

void ui_end_menu_bar()
{
    ImGui::EndMainMenuBar();
}

bool ui_begin_menu(const char *label)
{
    return ImGui::BeginMenu(label);
}

void ui_end_menu()
{
    ImGui::EndMenu();
}

bool ui_begin_dialog(const char *title, float width)
{
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    if (!ImGui::IsPopupOpen(title)) {
        ImGui::OpenPopup(title);
    }
    ImGui::SetNextWindowPos({window.x / 2, window.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(width, window.x), 0});
    ImGui::SetNextWindowSizeConstraints({0, 0}, window);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, ImGui::GetStyle().PopupRounding);
    bool is_open =
        ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
    return is_open;
}

void ui_end_dialog(bool closes)
{
    if (closes) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

bool ui_begin_choice(const char *label, const char *current)
{
    ui::start_row(label);
    ImGui::PushID(label);
    bool is_open = ImGui::BeginCombo("", ui::note_text(current), ImGuiComboFlags_HeightLarge);
    if (!is_open) {
        ImGui::PopID();
    }
    return is_open;
}

void ui_end_choice()
{
    ImGui::EndCombo();
    ImGui::PopID();
}

bool ui_menu_item(const char *label, const char *keys, bool is_checked, bool is_enabled)
{
    return ImGui::MenuItem(ui::note_text(label), keys, is_checked, is_enabled);
}

bool ui_section(const char *label, bool starts_open)
{
    return ImGui::CollapsingHeader(label, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
}

bool ui_subsection(const char *text)
{
    return ImGui::TreeNodeEx(
        "subsection", ImGuiTreeNodeFlags_NoTreePushOnOpen | ImGuiTreeNodeFlags_SpanAvailWidth, "%s",
        ui::note_text(text));
}

void ui_separator()
{
    ImGui::Separator();
}

void ui_same_line()
{
    ImGui::SameLine();
}

void ui_push_id(size_t id)
{
    ImGui::PushID(static_cast<int>(id));
}

void ui_pop_id()
{
    ImGui::PopID();
}

void ui_begin_rows(size_t count, size_t *first, size_t *end)
{
    const float height = list_row_height();
    rows_start = ImGui::GetCursorPosY() + ImGui::GetStyle().ItemSpacing.y / 2;
    *first = std::min(
        static_cast<size_t>(std::max(ImGui::GetScrollY() - rows_start, 0.0F) / height), count);
    *end = std::min(*first + static_cast<size_t>(ImGui::GetWindowHeight() / height) + 2, count);
    ImGui::SetCursorPosY(rows_start + static_cast<float>(*first) * height);
}

void ui_end_rows(size_t count)
{
    ImGui::SetCursorPosY(rows_start + static_cast<float>(count) * list_row_height());
    ImGui::Dummy({0, 0});
}

void ui_scroll_to_row(size_t row)
{
    const float top = static_cast<float>(row) * list_row_height();
    const float lowest = top + 1.5F * list_row_height() - ImGui::GetWindowHeight();
    ImGui::SetScrollY(std::min(std::max(ImGui::GetScrollY(), lowest), top));
}
