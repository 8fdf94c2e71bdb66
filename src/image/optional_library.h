/* Calling an optional library, which cmake/Images.cmake either names for loading or links. */
#ifndef KILN_IMAGE_OPTIONAL_LIBRARY_H
#define KILN_IMAGE_OPTIONAL_LIBRARY_H

#include "base/os/os.h"

/* KILN_IMPORT declares a local pointer, `name`, to a function of `library`, with the type that its
 * header gives. It is NULL if the library or the function is absent. */
#ifdef KILN_LINKS_OPTIONAL_LIBRARIES
#define KILN_OPEN_OPTIONAL(file_name) NULL
#define KILN_IMPORT(library, name, function)                                                       \
    __typeof__(function) *name = ((void)(library), function)
#else
#define KILN_OPEN_OPTIONAL(file_name) kiln_os_open_library(file_name)
#define KILN_IMPORT(library, name, function)                                                       \
    __typeof__(function) *const name =                                                             \
        (library) ? (__typeof__(function) *)kiln_os_find_function(library, #function) : NULL
#endif

#endif
