/* Keeping a scene's relative paths right when it is saved in another folder. */
#ifndef MESHKILN_VIEWER_REBASE_H
#define MESHKILN_VIEWER_REBASE_H

#include "document/yaml_edit.h"

/* Each folder ends in a slash, or is empty. */
bool rebase_paths(yaml_editor *editor, const char *old_folder, const char *new_folder);

#endif
