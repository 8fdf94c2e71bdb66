# The library, as meshkiln::static and meshkiln::meshkiln (shared). Our programs link the first.
include(GNUInstallDirs)

# Builds NAME_objects from the sources, and links them as NAME_static and NAME_shared.
function(add_meshkiln_library name file_name)
    add_library(${name}_objects OBJECT ${ARGN})
    target_include_directories(${name}_objects PRIVATE include include/meshkiln/compat src)
    target_link_libraries(${name}_objects PRIVATE meshkiln_dependencies)
    # Ruling out interposition lets exported functions be inlined.
    target_compile_options(${name}_objects PRIVATE
        $<$<NOT:$<PLATFORM_ID:Darwin>>:-fno-semantic-interposition>)
    set_target_properties(${name}_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)

    add_library(${name}_static STATIC $<TARGET_OBJECTS:${name}_objects>)
    add_library(${name}_shared SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${name}_objects>)
    foreach(target ${name}_static ${name}_shared)
        set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name} LINKER_LANGUAGE C)
        target_include_directories(${target} INTERFACE
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/meshkiln/compat>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/meshkiln/compat>)
    endforeach()
    # A minor version may add fields to the structs. The shared library is in a folder of its own,
    # so that -lmeshkiln finds the static one in the build folder.
    set_target_properties(${name}_shared PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    if(NOT WIN32 AND NOT APPLE)
        target_link_options(${name}_shared PRIVATE
            LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL
            LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
    endif()
endfunction()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(render/.*|audio/.*|formats/gltf/draco/.*|image/gif\\.c)$")
list(FILTER library_sources EXCLUDE REGEX "/os/(${other_platforms})_[^/]*$")
add_meshkiln_library(meshkiln meshkiln ${library_sources})

# These add sources and options to meshkiln_objects, and libraries to MESHKILN_LINKED.
include(cmake/Images.cmake)
include(cmake/Gltf.cmake)
target_link_libraries(meshkiln_static PRIVATE ${MESHKILN_LINKED})
target_link_libraries(meshkiln_shared PRIVATE ${MESHKILN_LINKED})

set_target_properties(meshkiln_shared PROPERTIES EXPORT_NAME meshkiln)
set_target_properties(meshkiln_static PROPERTIES EXPORT_NAME static)
add_library(meshkiln::meshkiln ALIAS meshkiln_shared)
add_library(meshkiln::static ALIAS meshkiln_static)
list(JOIN MESHKILN_LINKED " " link_flags)
configure_file(cmake/meshkiln-uninstalled.pc.in meshkiln-uninstalled.pc @ONLY)
