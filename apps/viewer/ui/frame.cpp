/* Starting Dear ImGui, its style, and each frame. */
#include "ui/internal.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui_internal.h>

namespace
{

constexpr float FONT_SIZE = 15;

float font_size;
uint32_t gesture = 1;
bool has_popup;
bool closes_popups;
bool stops_typing;
bool hides_control; /* for this frame */

/* Older ImGui looks at the keys once a frame, and would miss a tap that began and ended between
 * two. So a release waits for the frame's end. */
bool releases[GLFW_KEY_LAST + 1];
GLFWkeyfun next_key_callback;

void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    bool is_known = key >= 0 && key <= GLFW_KEY_LAST;
    if (is_known) {
        releases[key] = action == GLFW_RELEASE;
    }
    if (is_known && action == GLFW_PRESS && (key != GLFW_KEY_TAB || ui_is_typing())) {
        ImGui_ImplGlfw_KeyCallback(window, key, scancode, action, modifiers);
    }
    next_key_callback(window, key, scancode, action, modifiers);
}

void set_style(float scale)
{
    static const struct {
        ImGuiCol which;
        ImU32 color;
    } colors[] = {
        {ImGuiCol_Text, IM_COL32(228, 230, 235, 255)},
        {ImGuiCol_TextDisabled, IM_COL32(146, 152, 164, 255)},
        {ImGuiCol_WindowBg, IM_COL32(35, 37, 43, 255)},
        {ImGuiCol_PopupBg, IM_COL32(42, 45, 52, 255)},
        {ImGuiCol_MenuBarBg, IM_COL32(26, 28, 32, 255)},
        {ImGuiCol_TitleBgActive, IM_COL32(26, 28, 32, 255)},
        {ImGuiCol_Border, IM_COL32(64, 68, 78, 255)},
        {ImGuiCol_Separator, IM_COL32(60, 64, 73, 255)},
        {ImGuiCol_FrameBg, IM_COL32(23, 25, 29, 255)},
        {ImGuiCol_FrameBgHovered, IM_COL32(52, 56, 66, 255)},
        {ImGuiCol_FrameBgActive, IM_COL32(58, 64, 78, 255)},
        {ImGuiCol_Button, IM_COL32(60, 65, 76, 255)},
        {ImGuiCol_ButtonHovered, IM_COL32(76, 83, 98, 255)},
        {ImGuiCol_ButtonActive, ui::ACCENT},
        {ImGuiCol_Header, IM_COL32(50, 54, 63, 255)},
        {ImGuiCol_HeaderHovered, IM_COL32(66, 72, 86, 255)},
        {ImGuiCol_HeaderActive, ui::ACCENT},
        {ImGuiCol_CheckMark, IM_COL32(110, 165, 255, 255)},
        {ImGuiCol_SliderGrab, ui::ACCENT},
        {ImGuiCol_ScrollbarBg, 0},
        {ImGuiCol_ModalWindowDimBg, IM_COL32(0, 0, 0, 110)},
    };
    ImGuiStyle &style = ImGui::GetStyle();
    for (const auto &each : colors) {
        style.Colors[each.which] = ImGui::ColorConvertU32ToFloat4(each.color);
    }
    style.FrameRounding = style.GrabRounding = style.ChildRounding = 3;
    style.PopupRounding = 4;
    style.WindowBorderSize = 0;
    style.WindowMinSize = {1, 1};
    style.FramePadding = {6, 4};
    style.ItemSpacing = {6, 4};
    style.ItemInnerSpacing = {3, 4};
    style.ScrollbarSize = 11;
    style.ScaleAllSizes(scale);
    style.WindowMinSize = {1, 1};
}

} // namespace

void ui_start(GLFWwindow *window, float scale)
{
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    font_size = FONT_SIZE * scale;
    ui::build_fonts(font_size);
    set_style(scale);
    next_key_callback = glfwSetKeyCallback(window, nullptr);
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    glfwSetKeyCallback(window, on_key);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

void ui_stop()
{
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

void ui_begin_frame()
{
    ImGui_ImplOpenGL3_NewFrame();
    if (ui::has_new_characters()) {
        /* Only the texture is renewed: ImGui 1.86 takes new buffers to be as large as the old. */
        ui::build_fonts(font_size);
        ImGui_ImplOpenGL3_DestroyFontsTexture();
        ImGui_ImplOpenGL3_CreateFontsTexture();
    }
    ImGui_ImplGlfw_NewFrame();

    /* ImGui drops letters while Ctrl is down, even those that were typed just before. */
    ImGuiIO &io = ImGui::GetIO();
    const bool has_letters = !io.InputQueueCharacters.empty();
    hides_control = has_letters && io.KeyCtrl;
    io.KeyCtrl = io.KeyCtrl && !has_letters;
    ImGui::NewFrame();
    if (closes_popups) {
        ImGui::ClosePopupsOverWindow(nullptr, true);
    }
    if (stops_typing && !has_letters) {
        ImGui::ClearActiveID();
    }
    closes_popups = false;
    stops_typing = stops_typing && has_letters;
}

bool ui_end_frame()
{
    gesture += ImGui::IsAnyItemActive() ? 0U : 1U;
    has_popup = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    ImGui::Render();
    ImGui::GetIO().KeyCtrl |= hides_control;
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    for (int key = 0; key <= GLFW_KEY_LAST; key++) {
        if (releases[key]) {
            releases[key] = false;
            ImGui_ImplGlfw_KeyCallback(glfwGetCurrentContext(), key, 0, GLFW_RELEASE, 0);
        }
    }
    return ui::has_new_characters();
}

bool ui_is_typing()
{
    return ImGui::GetIO().WantTextInput;
}

bool ui_has_popup()
{
    return has_popup;
}

void ui_close_popups()
{
    closes_popups = true;
}

void ui_stop_typing()
{
    stops_typing = true;
}

bool ui_is_about_to_stop_typing()
{
    return stops_typing;
}

void ui_ignore_mouse(bool ignores)
{
    ImGui::GetIO().ConfigFlags = ignores ? ImGuiConfigFlags_NoMouse : ImGuiConfigFlags_None;
}

uint32_t ui_gesture()
{
    return gesture;
}

float ui_row_height()
{
    return font_size + 2 * ImGui::GetStyle().FramePadding.y;
}
