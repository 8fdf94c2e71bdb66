#include "ui.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <cstdint>
#include <imgui.h>

namespace
{

/* This ImGui looks at the keys once a frame, and would miss a tap that began and ended between two.
 * So a release waits for the frame's end. */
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

} // namespace

void ui_start(GLFWwindow *window, float scale)
{
    ImGui::CreateContext();
    ImFontConfig font;
    font.SizePixels = 13 * scale;
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().Fonts->AddFontDefault(&font);
    ImGui::GetStyle().FrameRounding = 2;
    ImGui::GetStyle().IndentSpacing = 10;
    ImGui::GetStyle().Colors[ImGuiCol_WindowBg] = {0.11F, 0.12F, 0.14F, 1};
    ImGui::GetStyle().ScaleAllSizes(scale);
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
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

void ui_end_frame()
{
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    for (int key = 0; key <= GLFW_KEY_LAST; key++) {
        if (releases[key]) {
            releases[key] = false;
            ImGui_ImplGlfw_KeyCallback(glfwGetCurrentContext(), key, 0, GLFW_RELEASE, 0);
        }
    }
}

bool ui_is_typing()
{
    return ImGui::GetIO().WantTextInput;
}

void ui_ignore_mouse(bool ignores)
{
    ImGui::GetIO().ConfigFlags = ignores ? ImGuiConfigFlags_NoMouse : ImGuiConfigFlags_None;
}

void ui_begin_panel(const char *name, ui_area area, bool takes_input)
{
    ImGui::SetNextWindowPos({area.x, area.y}, ImGuiCond_Always, {area.pivot[0], area.pivot[1]});
    ImGui::SetNextWindowSize({area.width, area.height});
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoFocusOnAppearing |
                     (takes_input ? ImGuiWindowFlags_None : ImGuiWindowFlags_NoInputs));
}

void ui_end_panel()
{
    ImGui::End();
}

void ui_text(ui_tone tone, const char *format, ...) // NOLINT(cert-dcl50-cpp): it is for C
{
    const ImVec4 colors[] = {{0.93F, 0.93F, 0.93F, 1},
                             {0.62F, 0.64F, 0.68F, 1},
                             {1, 0.8F, 0.3F, 1},
                             {1, 0.4F, 0.35F, 1}};
    va_list arguments;
    va_start(arguments, format);
    ImGui::PushStyleColor(ImGuiCol_Text, colors[tone]);
    ImGui::TextWrappedV(format, arguments);
    ImGui::PopStyleColor();
    va_end(arguments);
}

void ui_same_line()
{
    ImGui::SameLine();
}

bool ui_section(const char *label, bool starts_open)
{
    return ImGui::CollapsingHeader(label, starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
}

bool ui_button(const char *label)
{
    return ImGui::Button(label);
}

bool ui_checkbox(const char *label, bool *value)
{
    return ImGui::Checkbox(label, value);
}

/* The text is drawn apart from the label, where "##" would have a meaning. */
bool ui_choice(size_t id, const char *text, bool is_chosen)
{
    ImGui::PushID(static_cast<int>(id));
    bool is_pressed = ImGui::Selectable("##choice", is_chosen);
    ImGui::SameLine();
    ImGui::TextUnformatted(text);
    ImGui::PopID();
    return is_pressed;
}

bool ui_slider(const char *label, double *value, double least, double most, const char *format)
{
    return ImGui::SliderScalar(label, ImGuiDataType_Double, value, &least, &most, format,
                               ImGuiSliderFlags_AlwaysClamp);
}

bool ui_drag_three(const char *label, double values[3], double speed)
{
    const double most = 1e12;
    const double least = -most;
    return ImGui::DragScalarN(label, ImGuiDataType_Double, values, 3, static_cast<float>(speed),
                              &least, &most, "%.4g",
                              ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat);
}

void ui_swatch(const float color[4])
{
    float side = ImGui::GetTextLineHeight();
    ImGui::ColorButton("base colour", {color[0], color[1], color[2], color[3]}, 0, {side, side});
}

void ui_picture(unsigned texture, float width, float height)
{
    // ImTextureID is a pointer before ImGui 1.91.4 and an integer since. Only this cast takes both.
    ImGui::Image((ImTextureID) static_cast<uintptr_t>(texture),
                 {width, height}); // NOLINT(performance-no-int-to-ptr)
}

bool ui_path_box(const char *button, char *text, size_t size, bool takes_focus)
{
    ImGui::PushID(button);
    ImGui::SetNextItemWidth(-5 * ImGui::GetFontSize());
    if (takes_focus) {
        ImGui::SetKeyboardFocusHere();
    }
    bool is_entered = ImGui::InputTextWithHint("##path", "path", text, size,
                                               ImGuiInputTextFlags_EnterReturnsTrue);
    ImGui::SameLine();
    bool is_pressed = ImGui::Button(button);
    ImGui::PopID();
    return is_entered || is_pressed;
}

bool ui_begin_branch(size_t id, const char *text, bool has_children, bool *is_chosen)
{
    ImGui::PushID(static_cast<int>(id));
    bool is_open =
        ImGui::TreeNodeEx("node",
                          ImGuiTreeNodeFlags_OpenOnArrow | ImGuiTreeNodeFlags_SpanAvailWidth |
                              (has_children ? 0 : ImGuiTreeNodeFlags_Leaf) |
                              (*is_chosen ? ImGuiTreeNodeFlags_Selected : 0),
                          "%s", text);
    *is_chosen = ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen();
    if (!is_open) {
        ImGui::PopID();
    }
    return is_open;
}

void ui_end_branch()
{
    ImGui::TreePop();
    ImGui::PopID();
}
