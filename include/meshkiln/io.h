/* Loading and saving. Zero selects the default in every option, so NULL and {0} mean the same. */
#ifndef MESHKILN_IO_H
#define MESHKILN_IO_H

#include <meshkiln/edit.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces the disk for a load. Paths have forward slashes, and no "." or inner "..". The library
 * tries many paths that do not exist. kiln_load_files() calls these from several threads. */
typedef struct kiln_file_callbacks {
    /* Returns whether there is a file at `path`, and if so sets its size in bytes. */
    bool (*stat)(void *user, const char *path, size_t *size);

    /* Fills `buffer` with the whole file, whose size `stat` gave. Returns false on failure. */
    bool (*read)(void *user, const char *path, void *buffer, size_t size);

    /* Calls `visit` with the name of each file and subfolder. `folder` has no final slash, and is
     * "" for the top. May be NULL, but then only names that match exactly are found. */
    void (*list)(void *user, const char *folder, void (*visit)(void *listing, const char *name),
                 void *listing);
    void *user;
} kiln_file_callbacks;

/* Remembers folder listings, so that many loads that lack a texture list each folder only once. It
 * does not see later changes to a folder. Use it for one load at a time, always with the same
 * `confine` and `files`. Creating one returns NULL without memory, and freeing accepts NULL. */
typedef struct kiln_folder_cache kiln_folder_cache;
KILN_API kiln_folder_cache *kiln_folder_cache_create(void);
KILN_API void kiln_folder_cache_free(kiln_folder_cache *cache);

/* An image for a model that does not name it. docs/textures.md lists the roles. */
typedef struct kiln_attached_texture {
    const char *material; /* a name, in which "*" matches anything; NULL: every material */
    const char *role;     /* such as "base_color", "normal" or "orm" */
    const char *path;     /* opened as it is, without a search */
} kiln_attached_texture;

KILN_API bool kiln_is_texture_role(const char *role);

/* How to take the alpha of a base colour image. */
typedef enum kiln_image_alpha {
    KILN_IMAGE_ALPHA_DEFAULT, /* as the file says */
    KILN_IMAGE_ALPHA_OPAQUE,
    KILN_IMAGE_ALPHA_MASK,
    KILN_IMAGE_ALPHA_BLEND
} kiln_image_alpha;

typedef struct kiln_load_opts { /* NOLINT(*.Padding): it grows only at its end */
    kiln_format format;         /* 0: from the content, then the extension */
    const char *name;           /* shown in messages; NULL: the path, or "<memory>" */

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

    /* If not NULL, every file is read through these, and the disk is never touched. For memory or
     * a stream, `folder` then defaults to "". */
    const kiln_file_callbacks *files;
    kiln_folder_cache *folder_cache; /* may be NULL; ignored with `one_of_several` */

    /* A scene file keeps its shaders, sky and motion for the renderer, in its own units and axes.
     * By default they are baked into a plain model. */
    bool keep_runtime;

    /* The caller loads other files to merge with this one, so an .md5mesh does not read the
     * .md5anim beside it. */
    bool one_of_several;

    struct kiln_model_cache *model_cache; /* private: leave it NULL */
    kiln_cancel cancel;

    const char *encoding; /* of text that does not state its own, by iconv's name; NULL: UTF-8 */
    const kiln_attached_texture *textures; /* each replaces the map that the model has */
    size_t texture_count;
    bool guess_textures; /* fill empty maps from nearby images, by suffixes such as "_Normal" */
    kiln_image_alpha alpha;

    bool sparse_morphs; /* keep sparse morphs sparse; see kiln_morph */
    bool for_three_js;  /* FBX: as three.js loads it, with no helper nodes or in-between shapes */

    /* "NAME" gives primitives the materials of a glTF variant. "SET=NAME" chooses one of USD. */
    const char *const *variants;
    size_t variant_count;

    /* Remember the polygon that each triangle came from, so that FBX, OBJ and PLY are saved with
     * quads and larger polygons. A mesh whose indices have been edited is saved as triangles. */
    bool keep_polygons;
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

/* Whether a load of the model would now find the file that it calls `reference`. Build tools use
 * this to notice a texture that was missing and has appeared. Also true if memory runs out. */
KILN_API bool kiln_can_find_file(const char *model_path, const char *reference,
                                 const kiln_load_opts *opts);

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
    kiln_cancel cancel;

    /* For glTF: the smallest file that looks the same. Implies `quantize` and `compress`. Drops
     * tracks that only restate the rest pose, samples splines, and writes specular-glossiness as
     * metallic-roughness. */
    bool web;

    bool posed;  /* STL and PLY: write the pose of `clip` at `time`, not the rest pose */
    double time; /* seconds */

    struct kiln_sizes *sizes; /* if not NULL, receives where the bytes of a glTF file went */
    bool external_textures;   /* FBX: write images as files beside it, not inside it */

    /* FBX: write the model without clips, and beside it a file such as "hero@walk.fbx" for each
     * clip. That has the nodes and one take, and only the meshes whose morphs the clip animates. */
    bool separate_clips;
} kiln_save_opts;

/* Writes the file, and for .gltf and .obj its companions, whose names start with the file's own.
 * All are put in place only once all are complete, so a failure leaves earlier files as they
 * were. A file that the scene was loaded from is never overwritten. */
KILN_API bool kiln_save_file(const kiln_scene *scene, const char *path, const kiln_save_opts *opts,
                             kiln_error *err);

/* A stream has no companions: .gltf embeds its data, and .obj goes without materials. */
KILN_API bool kiln_save_stream(const kiln_scene *scene, FILE *stream, const kiln_save_opts *opts,
                               kiln_error *err);

typedef struct kiln_saved_file {
    const char *path;
    const uint8_t *data;
    size_t size;
} kiln_saved_file;

typedef struct kiln_saved_files {
    const kiln_saved_file *files; /* the main file first, then its companions */
    size_t count;
} kiln_saved_files;

/* Returns the files that kiln_save_file() would write for `path`, and does not touch the disk.
 * Release them with kiln_saved_files_free(). On failure returns NULL and fills `err`. */
KILN_API kiln_saved_files *kiln_save_memory(const kiln_scene *scene, const char *path,
                                            const kiln_save_opts *opts, kiln_error *err);
KILN_API void kiln_saved_files_free(kiln_saved_files *files); /* NULL is allowed */

typedef struct kiln_format_info {
    const char *name;       /* as the command's --to takes it */
    const char *title;      /* for people, such as "COLLADA" */
    const char *extensions; /* lower case, without dots, separated by spaces; may be "" */
    const char *mime_types; /* one for each extension in turn; later ones may have none */
    const char *note;       /* a few words for a list of formats; may be "" */
    bool readable;
    bool writable;
    bool binary;        /* what is written is not text */
    bool keeps_space;   /* its users expect the source's units and axes, so load with those kept */
    bool needs_normals; /* it always stores normals, so load with `normals` */
    bool can_quantize;  /* saving takes `quantize` and `compress` */
    bool clips_only;    /* it holds the clips of a model, for three.js, and no meshes */
    bool is_scene;      /* it places models from other files, and shares its extension with YAML */
    bool holds_pose;    /* kiln_save_opts.posed applies */
    bool has_polygons;  /* it stores more than triangles, so load with `keep_polygons` */
} kiln_format_info;

/* Returns static data, or NULL if `format` is none. To list the formats, count up from
 * KILN_FORMAT_UNKNOWN + 1 until it returns NULL. */
KILN_API const kiln_format_info *kiln_get_format_info(kiln_format format);

/* Recognises a regular file by its first bytes. Returns KILN_FORMAT_UNKNOWN with KILN_ERROR_FORMAT
 * if it is in no readable format, and with KILN_ERROR_IO if it cannot be read. */
KILN_API kiln_format kiln_format_from_file(const char *path, kiln_error *err);

/* Names are those of the command's --to, in any letter case. */
KILN_API kiln_format kiln_format_from_name(const char *name);
KILN_API kiln_format kiln_format_from_path(const char *path);
KILN_API const char *kiln_format_name(kiln_format format); /* NULL if it is no format */

#ifdef __cplusplus
}
#endif

#endif
