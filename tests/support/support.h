/* All that a test file needs. */
#ifndef KILN_TESTS_SUPPORT_H
#define KILN_TESTS_SUPPORT_H

#include "support/command.h"
#include "support/dae.h"
#include "support/expect.h"
#include "support/files.h"
#include "support/glb.h"
#include "support/harness.h"
#include "support/images.h"
#include "support/measure.h"
#include "support/random.h"
#include "support/samples.h"
#include "support/scenes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#endif
