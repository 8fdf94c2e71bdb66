# The render library, and the program that `meshkiln render` and `meshkiln view` execute.
pkg_check_modules(gl_modules REQUIRED IMPORTED_TARGET epoxy libgif)

# Each shader becomes a string that is named after its file.
file(GLOB shaders CONFIGURE_DEPENDS src/render/shaders/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
set(shader_sources "")
foreach(shader ${shaders})
    cmake_path(GET shader FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    string(TOUPPER ${name} name)
    file(READ ${shader} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    string(APPEND shader_sources "static const char ${name}[] = {${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT generated/shader_sources.h CONTENT "${shader_sources}")

file(GLOB_RECURSE render_sources CONFIGURE_DEPENDS src/render/*.c)
list(FILTER render_sources EXCLUDE REGEX "/(${other_platforms})_[^/]*$")
add_meshkiln_library(meshkiln_render meshkiln-render ${render_sources} src/image/gif.c)
target_include_directories(meshkiln_render_objects PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(meshkiln_render_objects PRIVATE PkgConfig::gl_modules)
target_link_libraries(meshkiln_render_static
    PUBLIC meshkiln_static PRIVATE ${gl_modules_LINK_LIBRARIES} ${CMAKE_DL_LIBS})
# The renderer calls functions that libmeshkiln.so hides, so it has its own copy of those.
target_link_libraries(meshkiln_render_shared
    PRIVATE meshkiln_static ${gl_modules_LINK_LIBRARIES} ${CMAKE_DL_LIBS}
    INTERFACE meshkiln_shared)
set_target_properties(meshkiln_render_shared PROPERTIES EXPORT_NAME render)
set_target_properties(meshkiln_render_static PROPERTIES EXPORT_NAME render_static)
add_library(meshkiln::render ALIAS meshkiln_render_shared)
add_library(meshkiln::render_static ALIAS meshkiln_render_static)

file(GLOB view_sources CONFIGURE_DEPENDS apps/render/*.c)
add_executable(meshkiln_view ${view_sources})
set_target_properties(meshkiln_view PROPERTIES OUTPUT_NAME meshkiln-view)
target_link_libraries(meshkiln_view PRIVATE meshkiln_common meshkiln_render_static)
add_dependencies(meshkiln_command meshkiln_view)
