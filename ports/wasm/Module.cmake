# The command as a WebAssembly module, which bindings/javascript packs. Its files and standard
# streams are the host's, so Emscripten's own file system is left out.
set(bindings ${PROJECT_SOURCE_DIR}/bindings/javascript)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set_target_properties(meshkiln_objects PROPERTIES POSITION_INDEPENDENT_CODE OFF)
set_target_properties(meshkiln_command PROPERTIES LINKER_LANGUAGE CXX
    LINK_DEPENDS ${bindings}/imports.js)
target_compile_options(meshkiln_objects PRIVATE -msign-ext -mnontrapping-fptoint -Qunused-arguments)
target_sources(meshkiln_command PRIVATE ${bindings}/exports.c)

# Starting emcc takes as long as compiling a file, so C goes straight to the Clang that it would run.
execute_process(COMMAND em-config CLANG_ADD_VERSION OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND emcc --cflags OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" "" CMAKE_C_COMPILE_OBJECT
    "clang-${version} ${flags} <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>")

# With at most 2 GiB, the sum of two sizes of what is in memory fits a size_t. The stack is that of
# a native thread.
target_link_options(meshkiln_command PRIVATE
    "SHELL:--js-library ${bindings}/imports.js" -sFILESYSTEM=0
    -sMODULARIZE -sEXPORT_ES6 -sUSE_ES6_IMPORT_META=0 -sENVIRONMENT=web -sDYNAMIC_EXECUTION=0
    -sINVOKE_RUN=0 -sWASM_BIGINT
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sINITIAL_MEMORY=32MB -sTOTAL_STACK=8MB
    -sEXPORTED_FUNCTIONS=_main,_fflush,_malloc,_kiln_readable_extensions
    -sEXPORTED_RUNTIME_METHODS=callMain,UTF8ToString)

# An engine compiles a function whole when it is first called, so merged functions start slowly.
target_link_options(meshkiln_command PRIVATE
    -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=20)

file(COPY ${MESHKILN_DEPENDENCIES}/licenses DESTINATION ${PROJECT_BINARY_DIR})
configure_file(/usr/share/doc/emscripten/copyright licenses/emscripten.txt COPYONLY)
