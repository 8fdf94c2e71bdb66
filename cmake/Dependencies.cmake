# Gathers what the library links as `meshkiln_dependencies`. tools/packages.txt names the packages.
set(MESHKILN_DEPENDENCIES "" CACHE PATH "For a cross build, what tools/build-dependencies prints")
if(MESHKILN_DEPENDENCIES)
    # Nothing of the build machine's may be found instead.
    set(ENV{PKG_CONFIG_LIBDIR} ${MESHKILN_DEPENDENCIES}/lib/pkgconfig)
    unset(ENV{PKG_CONFIG_PATH})
    list(PREPEND CMAKE_PREFIX_PATH ${MESHKILN_DEPENDENCIES})
    set(CMAKE_FIND_ROOT_PATH ${MESHKILN_DEPENDENCIES})
    set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
    set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
    set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
    include_directories(SYSTEM ${MESHKILN_DEPENDENCIES}/include)
    link_directories(${MESHKILN_DEPENDENCIES}/lib)
else()
    find_package(FastFloat REQUIRED)
    find_package(dragonbox REQUIRED)
    set(header_libraries FastFloat::fast_float dragonbox::dragonbox)
endif()
find_package(PkgConfig REQUIRED)
if(NOT EMSCRIPTEN)
    find_package(Threads REQUIRED)
    set(thread_library Threads::Threads)
    set(thread_flag -pthread)
endif()

set(MESHKILN_MODULES expat libdeflate liblz4 minizip libpng libturbojpeg stb yaml-0.1)
pkg_check_modules(meshkiln_modules REQUIRED IMPORTED_TARGET ${MESHKILN_MODULES})

# Only the tessellator is wanted: the shared library would load OpenGL and the C++ library.
find_library(MESHKILN_GLU libGLU.a REQUIRED)
find_library(MESHKILN_MESHOPTIMIZER meshoptimizer REQUIRED)

add_library(meshkiln_dependencies INTERFACE)
target_link_libraries(meshkiln_dependencies INTERFACE
    PkgConfig::meshkiln_modules ${MESHKILN_GLU} ${MESHKILN_MESHOPTIMIZER}
    ${header_libraries} ${thread_library} m)

# The same as files rather than imported targets, so that the CMake package has nothing to look for.
set(MESHKILN_LINKED
    ${meshkiln_modules_LINK_LIBRARIES} ${MESHKILN_GLU} ${MESHKILN_MESHOPTIMIZER} ${thread_flag} -lm)
