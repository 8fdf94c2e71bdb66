# The Windows programs and DLL, and the target meshkiln_zip, which packs them into dist/.

# Windows has the threads of POSIX, through MinGW's library.
target_sources(meshkiln_objects PRIVATE src/base/os/posix_threads.c)
target_compile_definitions(meshkiln_objects PRIVATE KILN_BUILDING_DLL)

set(programs meshkiln_command obj2jgr)
if(MESHKILN_RENDERER)
    list(APPEND programs meshkiln_view)
    target_link_libraries(meshkiln_render_static PRIVATE opengl32)
endif()
foreach(program ${programs})
    # They start in windows_start.c, with as large a stack as on Linux.
    target_link_options(${program} PRIVATE -municode LINKER:--stack,8388608)
endforeach()

# MinGW links Microsoft's kind of import library too, so that is the only one in the zip.
find_program(MESHKILN_DLLTOOL llvm-dlltool REQUIRED)
set_target_properties(meshkiln_shared PROPERTIES PREFIX "")
target_link_options(meshkiln_shared PRIVATE LINKER:--output-def,meshkiln.def)
add_custom_command(TARGET meshkiln_shared POST_BUILD
    COMMAND ${MESHKILN_DLLTOOL} -m i386:x86-64 -D meshkiln.dll -d meshkiln.def -l meshkiln.lib)

install(TARGETS ${programs} meshkiln_shared RUNTIME DESTINATION . COMPONENT zip)
if(TARGET meshkiln_draco)
    target_link_options(meshkiln_draco PRIVATE -static -s)
    install(TARGETS meshkiln_draco LIBRARY DESTINATION . COMPONENT zip)
endif()
install(FILES ${PROJECT_BINARY_DIR}/meshkiln.lib DESTINATION lib COMPONENT zip)
install(DIRECTORY include docs examples addons DESTINATION . COMPONENT zip
    PATTERN __pycache__ EXCLUDE)
install(FILES README.md DESTINATION . COMPONENT zip)
install(FILES LICENSE RENAME meshkiln.txt DESTINATION licenses COMPONENT zip)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/notice.txt DESTINATION licenses COMPONENT zip)
install(DIRECTORY ${MESHKILN_DEPENDENCIES}/licenses DESTINATION . COMPONENT zip)

# The compiler's run-time libraries are linked in, and Debian's notices refer to these common texts.
foreach(package mingw-w64-common gcc-mingw-w64-base)
    install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.txt DESTINATION licenses
        COMPONENT zip)
endforeach()
foreach(name Apache-2.0 BSD)
    install(FILES /usr/share/common-licenses/${name} RENAME ${name}.txt DESTINATION licenses
        COMPONENT zip)
endforeach()

set(name meshkiln-${PROJECT_VERSION}-windows-x64)
add_custom_target(meshkiln_zip
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${name}
    COMMAND ${CMAKE_COMMAND} --install . --component zip --prefix ${name} >/dev/null
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_SOURCE_DIR}/dist
    COMMAND ${CMAKE_COMMAND} -E tar cf ${PROJECT_SOURCE_DIR}/dist/${name}.zip --format=zip ${name}
    COMMAND ${CMAKE_COMMAND} -E echo "Wrote dist/${name}.zip")
add_dependencies(meshkiln_zip ${programs} meshkiln_shared)
