# The optional libraries for textures. Normally only their headers are used here: each is loaded by
# name when a file first needs it, so that it costs nothing at start-up. A self-contained build
# links them instead.
option(MESHKILN_LINK_OPTIONAL "Link libwebp, libtiff and utf8proc, rather than load them"
    ${CMAKE_CROSSCOMPILING})
if(MESHKILN_LINK_OPTIONAL)
    target_compile_definitions(meshkiln_objects PRIVATE KILN_LINKS_OPTIONAL_LIBRARIES)
endif()

function(add_optional_library name module library)
    option(MESHKILN_${name} "Use ${module}, if it is found" ON)
    if(MESHKILN_${name})
        pkg_check_modules(meshkiln_${name} QUIET ${module})
    endif()
    if(NOT MESHKILN_${name} OR NOT meshkiln_${name}_FOUND)
        message(STATUS "Building without ${module}")
        return()
    endif()
    find_library(MESHKILN_${name}_FILE ${library} HINTS ${meshkiln_${name}_LIBDIR} REQUIRED)
    file(REAL_PATH ${MESHKILN_${name}_FILE} path)
    get_filename_component(file_name ${path} NAME)
    string(REGEX REPLACE "(\\.so\\.[0-9]+).*" "\\1" file_name ${file_name})
    target_include_directories(meshkiln_objects SYSTEM PRIVATE ${meshkiln_${name}_INCLUDE_DIRS})
    target_compile_definitions(meshkiln_objects PRIVATE KILN_${name}_LIBRARY="${file_name}")
    if(MESHKILN_LINK_OPTIONAL)
        # They come first, since they may need zlib or libjpeg.
        target_compile_options(meshkiln_objects PRIVATE ${meshkiln_${name}_CFLAGS_OTHER})
        set(MESHKILN_LINKED ${meshkiln_${name}_LINK_LIBRARIES} ${MESHKILN_LINKED} PARENT_SCOPE)
    endif()
endfunction()

add_optional_library(WEBP libwebp webp)
add_optional_library(TIFF libtiff-4>=4.5 tiff)
add_optional_library(UTF8PROC libutf8proc utf8proc)
