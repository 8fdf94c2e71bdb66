/* Loading and saving. Zero selects the default in every option, so NULL and {0} mean the same. */
#ifndef MESHKILN_IO_H
#define MESHKILN_IO_H

#include <meshkiln/edit.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_load_opts {
    kiln_format format; /* 0: from the content, then the extension */
    const char *name;   /* shown in messages; NULL: the path, or "<memory>" */

    /* Where material libraries and textures are looked for. NULL: beside a file; and for memory
     * or a stream, nowhere, so that no file is opened. */
    const char *folder;
    const char *const *texture_paths; /* further folders, searched last */
    size_t texture_path_count;
    const char *confine; /* a folder outside which nothing is read, the model included */

    bool keep_units;      /* do not convert to metres */
    bool keep_axes;       /* do not convert to +Y up */
    double scale;         /* multiplies every length; 0: 1 */
    kiln_axis up;         /* the file's real up axis; 0: what it declares */
    bool keep_times;      /* FBX: do not cut takes to their spans, and keep every curve's keys */
    bool drop_hidden;     /* remove hidden nodes */
    bool normals;         /* compute the normals that the file lacks */
    bool tangents;        /* and likewise MikkTSpace tangents, with the normals that they need */
    uint32_t max_weights; /* skin influences to keep per vertex; 0: all */

    uint32_t jobs; /* threads; 0: one per core. The result does not depend on it. */
    kiln_limits limits;
    kiln_progress progress;
} kiln_load_opts;

/* These return a validated scene, in metres and Y up unless asked otherwise, which keeps no
 * pointer to the arguments. Release it with kiln_scene_free(). On failure they return NULL and
 * fill `err`. */
KILN_API kiln_scene *kiln_load_file(const char *path, const kiln_load_opts *opts, kiln_error *err);
KILN_API kiln_scene *kiln_load_memory(const void *data, size_t size, const kiln_load_opts *opts,
                                      kiln_error *err);
KILN_API kiln_scene *kiln_load_stream(FILE *stream, const kiln_load_opts *opts, kiln_error *err);

/* Loads the files in parallel, and joins each later one to the first as kiln_merge() does. A file's
 * only clip is named after it. Of `merge`, which may be NULL, only the map counts. */
KILN_API kiln_scene *kiln_load_files(const char *const *paths, size_t count,
                                     const kiln_load_opts *opts, const kiln_merge_opts *merge,
                                     kiln_error *err);

typedef struct kiln_save_opts {
    kiln_format format; /* 0: from the path's extension, or GLB for a stream */
    const char *name;   /* shown in messages; NULL: the path, or "<stream>" */
    const char *clip;   /* for the formats that hold one clip; NULL: the first */

    /* For glTF; other formats refuse them. Either can make the file need an extension. */
    bool quantize; /* round vertices and keys to fewer bits: KHR_mesh_quantization */
    bool compress; /* EXT_meshopt_compression, which by itself loses nothing */
    size_t *size;  /* if not NULL, receives the bytes of a glTF file and its buffer */

    /* Told of whatever the format drops or approximates. The warning lasts for the call. */
    void (*warn)(void *user, const kiln_warning *warning);
    void *warn_user;
    bool strict; /* fail on any such warning */

    uint32_t jobs;
    kiln_limits limits;
    kiln_progress progress;
} kiln_save_opts;

/* Writes the file, and for .gltf and .obj its companions, whose names start with the file's own.
 * All are put in place only once all are complete, so a failure leaves earlier files as they
 * were. A file that the scene was loaded from is never overwritten. */
KILN_API bool kiln_save_file(const kiln_scene *scene, const char *path, const kiln_save_opts *opts,
                             kiln_error *err);

/* A stream has no companions: .gltf embeds its data, and .obj goes without materials. */
KILN_API bool kiln_save_stream(const kiln_scene *scene, FILE *stream, const kiln_save_opts *opts,
                               kiln_error *err);

/* Names are those of the command's --to, in any letter case. */
KILN_API kiln_format kiln_format_from_name(const char *name);
KILN_API kiln_format kiln_format_from_path(const char *path);
KILN_API const char *kiln_format_name(kiln_format format); /* NULL if it is no format */

#ifdef __cplusplus
}
#endif

#endif
