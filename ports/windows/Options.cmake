# How everything is compiled for Windows 10 or later. Nothing but Windows's own DLLs is needed.
add_compile_definitions(_WIN32_WINNT=0x0A00)
add_compile_options(-include ${CMAKE_CURRENT_LIST_DIR}/prelude.h)
add_link_options(-static -s)

# meshoptimizer allocates with operator new, and is in an archive here.
string(APPEND CMAKE_C_STANDARD_LIBRARIES " -lstdc++")
