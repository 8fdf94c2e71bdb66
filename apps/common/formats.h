/* The library's formats, as text for the help and for messages. */
#ifndef MESHKILN_APP_FORMATS_H
#define MESHKILN_APP_FORMATS_H

#include <meshkiln/io.h>

typedef struct format_list {
    char text[1024];
} format_list;

typedef enum format_list_kind {
    READABLE_NAMES,  /* "obj, collada" */
    READABLE_TITLES, /* "OBJ, COLLADA (.dae, .zae, .kmz)" */
    WRITABLE_NAMES,  /* "obj, cbor" */
    WRITABLE_NOTES   /* "obj, cbor (three.js clips)" */
} format_list_kind;

format_list list_formats(format_list_kind kind);

/* Prints the formats that can be read and written, wrapped for the help. */
void print_formats(void);

bool is_writable(kiln_format format);

#endif
