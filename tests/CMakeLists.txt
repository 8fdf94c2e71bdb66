pkg_check_modules(test_modules REQUIRED IMPORTED_TARGET cmocka jansson)

# One test links a program of its own against the library.
if(MESHKILN_SANITIZE)
    set(sanitize_flag -fsanitize=${MESHKILN_SANITIZE})
endif()

set(MESHKILN_TEST_FILES "test_*.c" CACHE STRING "The test files to build, as a list of patterns")
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS ${MESHKILN_TEST_FILES})
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
list(APPEND test_sources main.c ${support_sources})
if(NOT MESHKILN_RENDERER)
    list(FILTER test_sources EXCLUDE REGEX "/tests/(render/|apps/render/|apps/viewer/|support/rendering)[^/]*\\.c$")
endif()
add_executable(meshkiln_tests ${test_sources})
if(MESHKILN_RENDERER)
    find_package(GIF REQUIRED)
    target_link_libraries(meshkiln_tests PRIVATE GIF::GIF meshkiln_world meshkiln_render_static)
endif()
target_include_directories(meshkiln_tests PRIVATE . ../src)
target_link_libraries(meshkiln_tests PRIVATE meshkiln_trial meshkiln_dependencies PkgConfig::test_modules)
target_compile_definitions(meshkiln_tests PRIVATE
    PROJECT_FOLDER="${PROJECT_SOURCE_DIR}" MESHKILN_COMMAND="$<TARGET_FILE:meshkiln_command>"
    BUILD_FOLDER="${PROJECT_BINARY_DIR}" CXX_COMPILER="${CMAKE_CXX_COMPILER}"
    OBJ2JGR_COMMAND="$<TARGET_FILE:obj2jgr>"
    SANITIZE_FLAG="${sanitize_flag}")
add_dependencies(meshkiln_tests meshkiln_command obj2jgr)
