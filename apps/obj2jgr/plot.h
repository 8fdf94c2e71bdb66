/* The original's picture: mirrored, unclipped, and painted in the order of the file. */
#ifndef OBJ2JGR_PLOT_H
#define OBJ2JGR_PLOT_H

#include "base/output.h"
#include "wireframe.h"

typedef struct viewpoint {
    double x_degrees, y_degrees;
    double distance;
} viewpoint;

/* Leaves the model's vertices as the eye sees them. */
bool plot(kiln_output *out, wireframe *model, viewpoint view);

#endif
