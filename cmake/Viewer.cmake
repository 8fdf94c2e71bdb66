# Sound and the viewer, which are part of meshkiln-view. The viewer's world needs no window, and the
# tests link that.
pkg_check_modules(world_modules REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(window_modules REQUIRED IMPORTED_TARGET imgui glfw3)
pkg_check_modules(audio_modules IMPORTED_TARGET openal sndfile)
pkg_check_modules(font_modules IMPORTED_TARGET fontconfig)

if(audio_modules_FOUND)
    add_library(meshkiln_audio STATIC src/audio/openal.c src/audio/decode.c)
    target_link_libraries(meshkiln_audio PRIVATE PkgConfig::audio_modules)
    target_compile_definitions(meshkiln_audio INTERFACE MESHKILN_HAS_AUDIO)
else()
    add_library(meshkiln_audio STATIC src/audio/silent.c)
endif()
target_include_directories(meshkiln_audio PUBLIC src)
target_link_libraries(meshkiln_audio PUBLIC meshkiln_static)

file(GLOB world_sources CONFIGURE_DEPENDS apps/viewer/document/*.c apps/viewer/world/*.c)
add_library(meshkiln_world STATIC ${world_sources})
target_include_directories(meshkiln_world PUBLIC src apps/viewer)
target_link_libraries(meshkiln_world PUBLIC meshkiln_audio PkgConfig::world_modules)

file(GLOB viewer_sources CONFIGURE_DEPENDS
    apps/viewer/*.c apps/viewer/panels/*.c apps/viewer/ui/*.cpp)
target_sources(meshkiln_view PRIVATE ${viewer_sources})
target_link_libraries(meshkiln_view PRIVATE meshkiln_world PkgConfig::window_modules PkgConfig::gl_modules)
if(font_modules_FOUND)
    target_link_libraries(meshkiln_view PRIVATE PkgConfig::font_modules)
    set_source_files_properties(apps/viewer/ui/fonts.cpp PROPERTIES
        COMPILE_DEFINITIONS MESHKILN_HAS_FONTCONFIG)
endif()
