#ifndef MESHKILN_APP_COMMANDS_H
#define MESHKILN_APP_COMMANDS_H

#include "common/options.h"

extern const command convert_command;
extern const command bake_command;
extern const command batch_command;
extern const command info_command;
extern const command draw_command;
extern const command make_command;

/* From --to or the output's extension. Returns 0, or the exit status. */
int choose_output_format(const command *self, const settings *given, kiln_format *format);

#endif
