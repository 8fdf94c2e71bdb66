# Gathers what the library links as `meshkiln_dependencies`. tools/packages.txt names the packages.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(FastFloat REQUIRED)
find_package(dragonbox REQUIRED)

set(MESHKILN_MODULES expat libcbor libdeflate liblz4 minizip libpng libturbojpeg stb yaml-0.1)
pkg_check_modules(meshkiln_modules REQUIRED IMPORTED_TARGET ${MESHKILN_MODULES})

# Only the tessellator is wanted: the shared library would load OpenGL and the C++ library.
find_library(MESHKILN_GLU libGLU.a REQUIRED)
find_library(MESHKILN_MESHOPTIMIZER meshoptimizer REQUIRED)

add_library(meshkiln_dependencies INTERFACE)
target_link_libraries(meshkiln_dependencies INTERFACE
    PkgConfig::meshkiln_modules ${MESHKILN_GLU} ${MESHKILN_MESHOPTIMIZER}
    FastFloat::fast_float dragonbox::dragonbox Threads::Threads m)

# The same as files rather than imported targets, so that the CMake package has nothing to look for.
set(MESHKILN_LINKED
    ${meshkiln_modules_LINK_LIBRARIES} ${MESHKILN_GLU} ${MESHKILN_MESHOPTIMIZER} -pthread -lm)
