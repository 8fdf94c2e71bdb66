# Compiles and links for Apple silicon with zig, which carries macOS's C headers.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc --target=aarch64-macos)
set(CMAKE_CXX_COMPILER zig c++ --target=aarch64-macos)
set(CMAKE_C_FLAGS_INIT "-g0 -fno-sanitize=undefined")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)

# Nothing is installed, so nothing needs its install name changed.
set(CMAKE_INSTALL_NAME_TOOL false)

# meshoptimizer allocates with operator new, and is in an archive here.
set(CMAKE_C_STANDARD_LIBRARIES_INIT "-lc++ ${CMAKE_CURRENT_LIST_DIR}/libiconv.tbd")
