# What `make install` puts in place. No installed file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(data ${CMAKE_INSTALL_DATADIR})
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set_target_properties(meshkiln_shared meshkiln_static PROPERTIES EXCLUDE_FROM_ALL OFF)
set_target_properties(meshkiln_command PROPERTIES EXPORT_NAME command)
install(TARGETS meshkiln_command meshkiln_shared meshkiln_static EXPORT meshkiln)
install(TARGETS obj2jgr)
install(DIRECTORY include/meshkiln TYPE INCLUDE)
add_custom_target(meshkiln_installed ALL)
add_dependencies(meshkiln_installed meshkiln_command obj2jgr meshkiln_shared meshkiln_static)
if(MESHKILN_RENDERER)
    set_target_properties(meshkiln_render_shared PROPERTIES EXCLUDE_FROM_ALL OFF)
    install(TARGETS meshkiln_render_shared meshkiln_render_static EXPORT meshkiln)
    add_dependencies(meshkiln_installed meshkiln_render_shared meshkiln_render_static)
endif()

install(EXPORT meshkiln NAMESPACE meshkiln:: FILE meshkilnConfig.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/meshkiln)
write_basic_package_version_file(${generated}/meshkilnConfigVersion.cmake
    COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/meshkilnConfigVersion.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/meshkiln)

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN meshkiln_modules_STATIC_LDFLAGS " " private_flags)
set(packages meshkiln meshkiln-static)
if(MESHKILN_RENDERER)
    list(APPEND packages meshkiln-render)
endif()
foreach(name ${packages})
    configure_file(cmake/${name}.pc.in ${generated}/${name}.pc @ONLY)
    install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

# The man page is made from the command's help, which a cross build cannot run.
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ${generated}/meshkiln.1.gz
        COMMAND ${packaging}/make-man-page $<TARGET_FILE:meshkiln_command> ${generated}/meshkiln.1
        COMMAND gzip -9nf ${generated}/meshkiln.1
        DEPENDS meshkiln_command $<TARGET_NAME_IF_EXISTS:meshkiln_view> ${packaging}/make-man-page
        VERBATIM)
    add_custom_target(meshkiln_man_page DEPENDS ${generated}/meshkiln.1.gz)
    add_dependencies(meshkiln_installed meshkiln_man_page)
    install(FILES ${generated}/meshkiln.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

add_custom_command(OUTPUT ${generated}/obj2jgr.1.gz
    COMMAND ${CMAKE_COMMAND} -E copy ${packaging}/obj2jgr.1 ${generated}/obj2jgr.1
    COMMAND gzip -9nf ${generated}/obj2jgr.1
    DEPENDS ${packaging}/obj2jgr.1
    VERBATIM)
add_custom_target(meshkiln_obj2jgr_page DEPENDS ${generated}/obj2jgr.1.gz)
add_dependencies(meshkiln_installed meshkiln_obj2jgr_page)
install(FILES ${generated}/obj2jgr.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES packaging/meshkiln.bash RENAME meshkiln
    DESTINATION ${data}/bash-completion/completions)
# Under /usr, Debian's zsh searches a folder of its own.
install(CODE "set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/)usr$\" AND EXISTS /etc/debian_version)
        set(zsh_folder vendor-completions)
    endif()")
install(FILES packaging/meshkiln.zsh RENAME _meshkiln DESTINATION "${data}/zsh/\${zsh_folder}")

include(cmake/Desktop.cmake)
if(MESHKILN_RENDERER)
    install(TARGETS meshkiln_view)
endif()
install(FILES addons/overkill_export.py DESTINATION ${data}/meshkiln)

install(FILES packaging/copyright LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC)
