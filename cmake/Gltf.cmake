# RapidJSON, and the optional Draco module.
find_path(MESHKILN_RAPIDJSON rapidjson/reader.h REQUIRED)
target_include_directories(meshkiln_objects SYSTEM PRIVATE ${MESHKILN_RAPIDJSON})
if(MESHKILN_SANITIZE)
    # RapidJSON finds that its stack is still empty by adding to a null pointer.
    set_source_files_properties(src/base/json_events.cpp PROPERTIES
        COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()

# Draco is a module that the reader loads on first use, from the program's folder or the library
# folder. It holds its own copies of Draco and the C++ library, whose allocations it limits.
option(MESHKILN_DRACO "Build the Draco decoder, if libdraco is found" ON)
find_path(MESHKILN_DRACO_INCLUDE draco/compression/decode.h)
find_library(MESHKILN_DRACO_LIBRARY libdraco.a)
target_compile_definitions(meshkiln_objects PRIVATE KILN_LIBDIR="${CMAKE_INSTALL_LIBDIR}")
set(draco_folder ${PROJECT_SOURCE_DIR}/src/formats/gltf/draco)
if(MESHKILN_DRACO AND MESHKILN_DRACO_LIBRARY AND EMSCRIPTEN)
    # A WebAssembly module loads nothing, and no other program shares its operator new.
    target_sources(meshkiln_objects PRIVATE ${draco_folder}/module.cpp)
    set_source_files_properties(${draco_folder}/module.cpp PROPERTIES COMPILE_OPTIONS -fexceptions)
    set_source_files_properties(src/formats/gltf/read_draco.c PROPERTIES
        COMPILE_DEFINITIONS KILN_LINKS_DRACO)
    list(APPEND MESHKILN_LINKED ${MESHKILN_DRACO_LIBRARY} -fexceptions)
elseif(MESHKILN_DRACO AND MESHKILN_DRACO_INCLUDE AND MESHKILN_DRACO_LIBRARY)
    add_library(meshkiln_draco MODULE ${draco_folder}/module.cpp)
    # The sanitizers would replace its operator new, and cannot see into Draco.
    set_target_properties(meshkiln_draco PROPERTIES OUTPUT_NAME meshkiln-draco
        COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "" CXX_VISIBILITY_PRESET hidden
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
    target_include_directories(meshkiln_draco PRIVATE src)
    target_include_directories(meshkiln_draco SYSTEM PRIVATE ${MESHKILN_DRACO_INCLUDE})
    target_link_libraries(meshkiln_draco PRIVATE ${MESHKILN_DRACO_LIBRARY} -l:libstdc++.a m)
    target_link_options(meshkiln_draco PRIVATE -static-libstdc++ LINKER:--gc-sections
        LINKER:--version-script=${draco_folder}/exports.map)
    # Programs in the build folder's subfolders find it as installed ones do; the link is for the rest.
    set(draco_file $<TARGET_FILE_NAME:meshkiln_draco>)
    add_custom_command(TARGET meshkiln_draco POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
        ${CMAKE_INSTALL_LIBDIR}/${draco_file} ${PROJECT_BINARY_DIR}/${draco_file})
    add_dependencies(meshkiln_static meshkiln_draco)
    add_dependencies(meshkiln_shared meshkiln_draco)
    if(is_top_level)
        install(TARGETS meshkiln_draco LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
    endif()
endif()
