add_library(meshkiln_trial STATIC trial.c targets.c small_parsers.c)
target_include_directories(meshkiln_trial PUBLIC . ../src)
target_link_libraries(meshkiln_trial PUBLIC meshkiln_common)
target_sources(meshkiln_trial PRIVATE command_parsers.c
    ../apps/obj2jgr/plot.c ../apps/obj2jgr/obj_reader.c)

add_executable(meshkiln_fuzzer EXCLUDE_FROM_ALL fuzzer.c)
target_link_libraries(meshkiln_fuzzer PRIVATE meshkiln_trial)
target_link_options(meshkiln_fuzzer PRIVATE -fsanitize=fuzzer)

add_executable(meshkiln_sweeper EXCLUDE_FROM_ALL sweeper.c allocation_failure.c)
target_link_libraries(meshkiln_sweeper PRIVATE meshkiln_trial)
set_target_properties(meshkiln_sweeper PROPERTIES LINKER_LANGUAGE CXX) # for clang's checks of the shims
foreach(function kiln_os_alloc malloc calloc realloc strdup strndup gluNewTess gluDeleteTess)
    target_link_options(meshkiln_sweeper PRIVATE LINKER:--wrap=${function})
endforeach()
