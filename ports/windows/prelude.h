/* Included before every file of the Windows build, to correct MinGW's headers. */
#include <math.h>
#include <stdio.h>

/* 260 is too few for UTF-8, and the programs take longer paths than MAX_PATH. */
#undef FILENAME_MAX
#define FILENAME_MAX 4096

#ifndef __cplusplus

/* MinGW's macros call functions, and narrow a double in the branch that is not taken. */
#undef isfinite
#undef isinf
#undef isnan
#undef isnormal
#undef signbit
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)

/* MinGW supplies a standard printf(), but GCC checks format(printf) against Microsoft's. */
#ifndef __clang__
#define format(archetype, ...) format(gnu_##archetype, __VA_ARGS__)
#endif

#endif
