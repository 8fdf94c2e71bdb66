# A user's project. It fetches meshkiln from REPOSITORY if that is set, and otherwise finds it.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C)

if(REPOSITORY)
    include(FetchContent)
    set(MESHKILN_RENDERER OFF)
    FetchContent_Declare(meshkiln GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(meshkiln)
else()
    find_package(meshkiln REQUIRED)
endif()

add_executable(shared build_mesh.c)
target_link_libraries(shared PRIVATE meshkiln::meshkiln)
add_executable(static build_mesh.c)
target_link_libraries(static PRIVATE meshkiln::static)

add_custom_command(OUTPUT pyramid.obj
    COMMAND static pyramid.glb
    COMMAND meshkiln::command convert pyramid.glb -o pyramid.obj
    DEPENDS static meshkiln::command)
add_custom_target(assets ALL DEPENDS pyramid.obj)
