#ifndef MESHKILN_APP_COMMANDS_H
#define MESHKILN_APP_COMMANDS_H

#include "options.h"

extern const command convert_command;
extern const command bake_command;
extern const command batch_command;
extern const command info_command;
extern const command draw_command;

#endif
