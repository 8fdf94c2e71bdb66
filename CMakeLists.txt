cmake_minimum_required(VERSION 3.20)
project(meshkiln VERSION 0.1.0 DESCRIPTION "Converts 3D models and animations" LANGUAGES C CXX)

option(MESHKILN_RENDERER "Build the OpenGL renderer" ON)
option(MESHKILN_TESTS "Build the tests" OFF)
option(MESHKILN_WERROR "Treat compiler warnings as errors" OFF)
set(MESHKILN_SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as address,undefined")

# Inside another project, only the targets which that one uses are built, and none is installed.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
if(NOT is_top_level)
    set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
elseif(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)

# Without fused multiply-adds, every processor gives the same bytes.
add_compile_options(
    -ffp-contract=off -fno-math-errno
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Wformat=2 -Wundef
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
    $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions> $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>
    $<$<BOOL:${MESHKILN_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
if(APPLE)
    # Newer Clang applies these rules of C++ to C, where an enumerator is an int.
    add_compile_options(-Wno-enum-float-conversion -Wno-enum-enum-conversion)
endif()
if(MESHKILN_SANITIZE)
    add_compile_options(-fsanitize=${MESHKILN_SANITIZE} -fno-sanitize-recover=all -g1)
    add_compile_definitions(KILN_SANITIZED)
    add_link_options(-fsanitize=${MESHKILN_SANITIZE})
endif()

# The C++ shims use only templates, so nothing needs the C++ library at run time.
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF)

# The files that need the operating system start with the name of their platform.
if(WIN32)
    set(other_platforms "posix|wasm")
    include(ports/windows/Options.cmake)
elseif(EMSCRIPTEN)
    set(other_platforms "posix|windows")
else()
    set(other_platforms "wasm|windows")
endif()

include(cmake/Libraries.cmake)

# What the programs share. Each takes from the archive only what it uses.
file(GLOB_RECURSE common_sources CONFIGURE_DEPENDS apps/common/*.c apps/cli/*.c)
list(FILTER common_sources EXCLUDE REGEX "/(main|lazy_meshoptimizer)\\.c$")
list(FILTER common_sources EXCLUDE REGEX "/os/(${other_platforms})_[^/]*$")
add_library(meshkiln_common STATIC ${common_sources})
target_include_directories(meshkiln_common PUBLIC src apps)
target_link_libraries(meshkiln_common PUBLIC meshkiln_static)

add_executable(meshkiln_command apps/cli/main.c)
set_target_properties(meshkiln_command PROPERTIES OUTPUT_NAME meshkiln)
target_link_libraries(meshkiln_command PRIVATE meshkiln_common)
add_executable(meshkiln::command ALIAS meshkiln_command)
include(cmake/Command.cmake)

file(GLOB obj2jgr_sources CONFIGURE_DEPENDS apps/obj2jgr/*.c)
add_executable(obj2jgr ${obj2jgr_sources})
target_link_libraries(obj2jgr PRIVATE meshkiln_common)

if(MESHKILN_RENDERER)
    include(cmake/Renderer.cmake)
    include(cmake/Viewer.cmake)
endif()

include(cmake/Version.cmake)

if(WIN32)
    include(ports/windows/Package.cmake)
elseif(EMSCRIPTEN)
    include(ports/wasm/Module.cmake)
elseif(is_top_level AND NOT MESHKILN_SANITIZE)
    include(cmake/Install.cmake)
    include(cmake/Package.cmake)
endif()

add_custom_target(meshkiln_examples)
foreach(example walk_model skin_clip build_mesh)
    add_executable(meshkiln_${example} EXCLUDE_FROM_ALL examples/${example}.c)
    set_target_properties(meshkiln_${example} PROPERTIES
        OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY examples)
    target_link_libraries(meshkiln_${example} PRIVATE meshkiln::static)
    add_dependencies(meshkiln_examples meshkiln_${example})
endforeach()

if(MESHKILN_TESTS)
    add_subdirectory(fuzz)
    add_subdirectory(tests)
endif()
