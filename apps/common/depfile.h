/* Telling Make and Ninja which files an output was made from. */
#ifndef MESHKILN_APP_DEPFILE_H
#define MESHKILN_APP_DEPFILE_H

#include "common/job.h"

bool write_depfile(job *self);

#endif
