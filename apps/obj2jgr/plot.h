/* The original's picture: mirrored, unclipped, and painted in the order of the file. */
#ifndef OBJ2JGR_PLOT_H
#define OBJ2JGR_PLOT_H

#include "base/output.h"
#include "obj_reader.h"

typedef struct viewpoint {
    double x_degrees, y_degrees;
    double distance;
} viewpoint;

/* Transforms the model's vertices to eye space, in place. */
bool plot(kiln_output *out, obj_model *model, viewpoint view);

#endif
