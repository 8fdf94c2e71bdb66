/* What a load does with textures after any format's reader has run. */
#ifndef KILN_IO_TEXTURES_H
#define KILN_IO_TEXTURES_H

#include "io/external_files.h"

/* Attaches and guesses textures, splits UDIM materials and applies `alpha`. */
bool kiln_finish_textures(kiln_external_files *files, const kiln_load_opts *opts,
                          bool one_of_several);

/* udim.c: gives each UDIM tile that is used a material and primitives of its own. */
bool kiln_split_udim_tiles(kiln_external_files *files);

/* guess.c */
bool kiln_guess_textures(kiln_external_files *files);

/* attach.c */

typedef struct kiln_role_map {
    uint32_t slot; /* a row of kiln_texture_slots */
    kiln_channel channel;
    bool inverted; /* for a normal map, only green is */
} kiln_role_map;

/* What an image holds. */
typedef struct kiln_texture_role {
    const char *name;
    const char *suffixes; /* of file names: lower case, letters only, separated by spaces */
    uint32_t map_count;
    kiln_role_map maps[3];
} kiln_texture_role;

/* A role comes before those that a guess should use only in its absence. */
extern const kiln_texture_role kiln_texture_roles[];
extern const uint32_t kiln_texture_role_count;

/* Sets the role's maps, and makes their factors neutral. */
bool kiln_attach_image(kiln_external_files *files, uint32_t material, const kiln_texture_role *role,
                       const char *path, bool replaces);

bool kiln_attach_textures(kiln_external_files *files, const kiln_load_opts *opts,
                          bool one_of_several);

/* Whether any primitive with UVs lacks a material, and gives all those a new one. */
bool kiln_needs_default_material(const kiln_scene *scene);
uint32_t kiln_add_default_material(kiln_external_files *files);

/* By material, the first mesh with UVs that uses it, or KILN_NONE. NULL without memory. */
uint32_t *kiln_find_mapped_meshes(kiln_external_files *files);

#endif
