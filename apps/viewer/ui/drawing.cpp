#include "ui/internal.h"

namespace
{

ImU32 packed(uint32_t color)
{
    return IM_COL32(color >> 24, color >> 16 & 0xFF, color >> 8 & 0xFF, color & 0xFF);
}

} // namespace

void ui_draw_line(ui_point from, ui_point to, uint32_t color, float width)
{
    ImGui::GetBackgroundDrawList()->AddLine({from.x, from.y}, {to.x, to.y}, packed(color), width);
}

void ui_draw_disc(ui_point centre, float radius, uint32_t color)
{
    ImGui::GetBackgroundDrawList()->AddCircleFilled({centre.x, centre.y}, radius, packed(color));
}

void ui_draw_polygon(const ui_point *corners, size_t count, uint32_t color)
{
    ImDrawList *list = ImGui::GetBackgroundDrawList();
    for (size_t i = 0; i < count; i++) {
        list->PathLineTo({corners[i].x, corners[i].y});
    }
    list->PathFillConvex(packed(color));
}

void ui_draw_label(ui_point corner, const char *text)
{
    ImDrawList *list = ImGui::GetBackgroundDrawList();
    const ImVec2 size = ImGui::CalcTextSize(ui::note_text(text));
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    list->AddRectFilled({corner.x, corner.y},
                        {corner.x + size.x + 2 * padding.x, corner.y + size.y + 2 * padding.y},
                        IM_COL32(26, 28, 32, 220), ImGui::GetStyle().FrameRounding);
    list->AddText({corner.x + padding.x, corner.y + padding.y}, ImGui::GetColorU32(ImGuiCol_Text),
                  text);
}
