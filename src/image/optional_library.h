/* Calling a library that is loaded at run time. cmake/Images.cmake defines the libraries' names. */
#ifndef KILN_IMAGE_OPTIONAL_LIBRARY_H
#define KILN_IMAGE_OPTIONAL_LIBRARY_H

#include "base/os/os.h"

/* Declares a local pointer, `name`, to a function of `library`, with the type that its header
 * gives. It is NULL if the library or the function is absent. */
#define KILN_IMPORT(library, name, function)                                                       \
    __typeof__(function) *const name =                                                             \
        (library) ? (__typeof__(function) *)kiln_os_find_function(library, #function) : NULL

#endif
