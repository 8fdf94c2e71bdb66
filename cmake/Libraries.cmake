# The public libraries, meshkiln::meshkiln (shared) and meshkiln::static. Both hold one object: the
# internal archive and GLU's tessellator linked together, with all but the public API made local.
include(GNUInstallDirs)

# The API is whatever functions the public headers declare.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS include/meshkiln/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(public_symbols "")
foreach(header ${public_headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "\n[a-z][a-z0-9_ *]*\\(" declarations "${text}")
    list(FILTER declarations EXCLUDE REGEX "^\n(inline|static|typedef) ")
    list(TRANSFORM declarations REPLACE "^(.*[\n *])([a-z0-9_]+)\\($" "\\2")
    list(APPEND public_symbols ${declarations})
endforeach()
list(JOIN public_symbols "\n" public_symbols)
set(symbol_file ${PROJECT_BINARY_DIR}/generated/public_symbols.txt)
file(CONFIGURE OUTPUT ${symbol_file} CONTENT "${public_symbols}\n")

# C++ templates leave section groups, which a user's link would merge with its own, and "unique"
# symbols, which objcopy can make local only once they are weak.
set(public_object ${PROJECT_BINARY_DIR}/generated/meshkiln.o)
add_custom_command(OUTPUT ${public_object}
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${public_object}
        --whole-archive $<TARGET_FILE:meshkiln> --no-whole-archive ${MESHKILN_GLU}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* ${public_object}
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbols=${symbol_file} ${public_object}
    DEPENDS meshkiln ${symbol_file}
    VERBATIM)
add_custom_target(meshkiln_object DEPENDS ${public_object})

foreach(kind shared static)
    string(TOUPPER ${kind} type)
    add_library(meshkiln_${kind} ${type} EXCLUDE_FROM_ALL ${public_object})
    add_dependencies(meshkiln_${kind} meshkiln_object)
    set_target_properties(meshkiln_${kind} PROPERTIES OUTPUT_NAME meshkiln LINKER_LANGUAGE C
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    target_include_directories(meshkiln_${kind} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/meshkiln/compat>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/meshkiln/compat>)
    # Files rather than imported targets, so that the CMake package has nothing to look for.
    target_link_libraries(meshkiln_${kind} PRIVATE
        ${meshkiln_modules_LINK_LIBRARIES} ${MESHKILN_MESHOPTIMIZER} -pthread m)
endforeach()

# A minor version may add fields to the structs.
set_target_properties(meshkiln_shared PROPERTIES EXPORT_NAME meshkiln
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(meshkiln_static PROPERTIES EXPORT_NAME static)
target_link_options(meshkiln_shared PRIVATE LINKER:-Bsymbolic-functions)
add_library(meshkiln::meshkiln ALIAS meshkiln_shared)
add_library(meshkiln::static ALIAS meshkiln_static)
