# The Debian package. dpkg-shlibdeps finds the libraries that are linked.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The meshkiln authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
A command and a C library that convert, retarget and draw FBX, COLLADA, OBJ,
MD5, glTF, USD, STL, PLY and BVH files.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# These are opened at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libwebp7, libtiff6, libutf8proc2")
if(MESHKILN_RENDERER)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libegl1, libegl-mesa0, libgl1, libgl1-mesa-dri")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
        "libpangocairo-1.0-0, fonts-dejavu-core, libopenal1, libsndfile1, ffmpeg")
endif()

# Only a program that links the static library needs these.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdeflate-dev, libexpat1-dev, \
libglu1-mesa-dev, liblz4-dev, libyaml-dev, libmeshoptimizer-dev, libminizip-dev, libpng-dev, libstb-dev, libturbojpeg0-dev")

include(CPack)
