# The renderer, and the program that `meshkiln render` hands over to.
pkg_check_modules(gl_modules REQUIRED IMPORTED_TARGET epoxy cgif)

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

file(GLOB view_sources CONFIGURE_DEPENDS src/render/*.c apps/view/*.c)
add_executable(meshkiln_view ${view_sources} src/image/gif.c)
set_target_properties(meshkiln_view PROPERTIES OUTPUT_NAME meshkiln-view)
target_include_directories(meshkiln_view PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(meshkiln_view PRIVATE meshkiln_shell PkgConfig::gl_modules ${CMAKE_DL_LIBS})
add_dependencies(meshkiln_command meshkiln_view)
