# The viewer, which is part of meshkiln-view. Its world needs no window, and the tests link that.
pkg_check_modules(world_modules REQUIRED IMPORTED_TARGET libuv yaml-0.1)
pkg_check_modules(window_modules REQUIRED IMPORTED_TARGET imgui glfw3)

file(GLOB world_sources CONFIGURE_DEPENDS apps/viewer/world/*.c)
add_library(meshkiln_world STATIC ${world_sources})
target_include_directories(meshkiln_world PUBLIC src apps/viewer)
target_link_libraries(meshkiln_world PUBLIC meshkiln_static PkgConfig::world_modules)

file(GLOB viewer_sources CONFIGURE_DEPENDS apps/viewer/*.c apps/viewer/*.cpp)
target_sources(meshkiln_view PRIVATE ${viewer_sources})
target_link_libraries(meshkiln_view PRIVATE meshkiln_world PkgConfig::window_modules PkgConfig::gl_modules)
