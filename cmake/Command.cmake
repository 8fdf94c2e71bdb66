# Keeps the command's start-up short: loading its shared libraries took longer than converting a
# small model. A distribution that updates those libraries separately can turn this off.
option(MESHKILN_QUICK_START "Link the command with archives where there are any" ON)
if(NOT MESHKILN_QUICK_START OR MESHKILN_SANITIZE OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    return()
endif()

# These come before the shared libraries, which the linker then drops as unused.
target_link_libraries(meshkiln_command PRIVATE meshkiln_static)
target_link_options(meshkiln_command PRIVATE LINKER:--as-needed)
foreach(name IN LISTS meshkiln_modules_LIBRARIES ITEMS z)
    find_library(MESHKILN_ARCHIVE_${name} lib${name}.a)
    if(MESHKILN_ARCHIVE_${name} AND NOT name STREQUAL m)
        target_link_libraries(meshkiln_command PRIVATE ${MESHKILN_ARCHIVE_${name}})
    endif()
endforeach()

execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${MESHKILN_MESHOPTIMIZER}
    OUTPUT_VARIABLE headers ERROR_QUIET)
if(headers MATCHES "SONAME +([^\n]+)")
    target_sources(meshkiln_command PRIVATE apps/cli/lazy_meshoptimizer.c)
    target_compile_definitions(meshkiln_command PRIVATE MESHOPTIMIZER_LIBRARY="${CMAKE_MATCH_1}")
endif()
