/* The system's sans-serif font, and others for the characters that it lacks. */
#include "ui/internal.h"

#include <bitset>
#include <imgui_internal.h>
#include <vector>

#ifdef MESHKILN_HAS_FONTCONFIG
#include <fontconfig/fontconfig.h>
#endif

namespace
{

constexpr unsigned FIRST_OPTIONAL = 0x100;
constexpr unsigned CHARACTER_COUNT = 0x10000;

std::bitset<CHARACTER_COUNT> shown;
bool has_new = false;

#ifdef MESHKILN_HAS_FONTCONFIG

/* Dear ImGui reads only these containers, and cannot draw bitmap or colour glyphs. */
const char *usable_file(FcPattern *font)
{
    FcChar8 *file = nullptr;
    FcBool has_outlines = FcFalse;
    FcBool has_colors = FcFalse;
    FcPatternGetBool(font, FC_OUTLINE, 0, &has_outlines);
    FcPatternGetBool(font, FC_COLOR, 0, &has_colors);
    FcPatternGetString(font, FC_FILE, 0, &file);
    const char *path = reinterpret_cast<const char *>(file);
    const char *dot = path != nullptr ? strrchr(path, '.') : nullptr;
    if (dot == nullptr || has_outlines == FcFalse || has_colors != FcFalse) {
        return nullptr;
    }
    bool is_known =
        ImStricmp(dot, ".ttf") == 0 || ImStricmp(dot, ".otf") == 0 || ImStricmp(dot, ".ttc") == 0;
    return is_known ? path : nullptr;
}

/* Adds those of the `wanted` characters that the font has, and removes them from the set. */
void add_font(FcPattern *font, float size, std::bitset<CHARACTER_COUNT> &wanted,
              std::vector<std::vector<ImWchar>> &all_ranges)
{
    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    FcCharSet *covered = nullptr;
    std::vector<ImWchar> ranges;
    const char *path = usable_file(font);
    if (path == nullptr || FcPatternGetCharSet(font, FC_CHARSET, 0, &covered) != FcResultMatch) {
        return;
    }
    for (unsigned c = ' '; c < CHARACTER_COUNT; c++) {
        if (wanted[c] && FcCharSetHasChar(covered, c) != FcFalse) {
            ranges.insert(ranges.end(), 2, static_cast<ImWchar>(c));
        }
    }
    size_t byte_count = 0;
    void *bytes = ranges.empty() ? nullptr : ImFileLoadToMemory(path, "rb", &byte_count);
    if (bytes == nullptr) {
        return;
    }
    for (ImWchar c : ranges) {
        wanted[c] = false;
    }
    ImFontConfig config;
    FcPatternGetInteger(font, FC_INDEX, 0, &config.FontNo);
    config.FontNo &= 0xFFFF; // the high bits name an instance of a variable font
    config.MergeMode = !atlas->Fonts.empty();
    ranges.push_back(0);
    all_ranges.push_back(std::move(ranges));
    atlas->AddFontFromMemoryTTF(bytes, static_cast<int>(byte_count), size, &config,
                                all_ranges.back().data());
}

/* The ranges must last until the atlas is built. */
void add_system_fonts(float size, std::vector<std::vector<ImWchar>> &ranges)
{
    std::bitset<CHARACTER_COUNT> wanted = shown;
    for (unsigned c = ' '; c < FIRST_OPTIONAL; c++) {
        wanted[c] = c < 0x7F || c > 0x9F;
    }
    FcPattern *pattern = FcNameParse(reinterpret_cast<const FcChar8 *>("Inter,sans-serif"));
    FcResult result = FcResultNoMatch;
    if (pattern == nullptr) {
        return;
    }
    FcConfigSubstitute(nullptr, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcFontSet *fonts = FcFontSort(nullptr, pattern, FcTrue, nullptr, &result);
    for (int i = 0; fonts != nullptr && i < fonts->nfont && wanted.any(); i++) {
        add_font(fonts->fonts[i], size, wanted, ranges);
    }
    if (fonts != nullptr) {
        FcFontSetDestroy(fonts);
    }
    FcPatternDestroy(pattern);
}

#elif defined(_WIN32)

/* Segoe UI, then the fonts for other scripts. Those are large, so they are read only if needed. */
void add_system_fonts(float size, std::vector<std::vector<ImWchar>> &ranges)
{
    static const char *const files[] = {"segoeui.ttf", "YuGothM.ttc",  "msyh.ttc",    "malgun.ttf",
                                        "Nirmala.ttf", "LeelawUI.ttf", "seguisym.ttf"};
    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    const char *windows = getenv("WINDIR");
    bool has_other_scripts = false;
    ranges.push_back({' ', 0x7E, 0xA0, FIRST_OPTIONAL - 1});
    for (unsigned c = FIRST_OPTIONAL; c < CHARACTER_COUNT; c++) {
        if (shown[c]) {
            ranges.back().insert(ranges.back().end(), 2, static_cast<ImWchar>(c));
            /* Segoe UI has the scripts before Devanagari, and the general punctuation. */
            has_other_scripts |= c >= 0x900 && (c < 0x2000 || c > 0x206F);
        }
    }
    ranges.back().push_back(0);
    for (const char *file : files) {
        char path[FILENAME_MAX];
        size_t byte_count = 0;
        snprintf(path, sizeof path, "%s/Fonts/%s", windows != nullptr ? windows : "", file);
        ImFontConfig config;
        config.MergeMode = !atlas->Fonts.empty();
        void *bytes = config.MergeMode && !has_other_scripts
                          ? nullptr
                          : ImFileLoadToMemory(path, "rb", &byte_count);
        if (bytes != nullptr) {
            atlas->AddFontFromMemoryTTF(bytes, static_cast<int>(byte_count), size, &config,
                                        ranges.back().data());
        }
    }
}

#endif

} // namespace

const char *ui::note_text(const char *text)
{
    for (const char *at = text; *at != '\0';) {
        unsigned c = 0;
        at += ImMax(ImTextCharFromUtf8(&c, at, nullptr), 1);
        if (c >= FIRST_OPTIONAL && c < CHARACTER_COUNT && !shown[c]) {
            shown[c] = has_new = true;
        }
    }
    return text;
}

bool ui::has_new_characters()
{
    return has_new;
}

void ui::build_fonts(float size)
{
    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    static std::vector<std::vector<ImWchar>> ranges;
    atlas->Clear();
    ranges.clear();
    has_new = false;
#if defined(MESHKILN_HAS_FONTCONFIG) || defined(_WIN32)
    add_system_fonts(size, ranges);
#endif
    if (atlas->Fonts.empty() || !atlas->Build()) {
        ImFontConfig config;
        config.SizePixels = size * 13 / 15;
        atlas->Clear();
        atlas->AddFontDefault(&config);
    }
}
