#include "base/maths.h"

static double cubic(double a, double b, double c, double d, double t)
{
    double u = 1 - t;
    return u * u * (u * a + 3 * t * b) + t * t * (3 * u * c + t * d);
}

/* Newton's method finds the parameter, with bisection wherever it would leave the bracket. Control
 * points are held between the ends, so that time never runs backwards. */
double kiln_bezier_at(const kiln_curve_point points[4], double time)
{
    enum { MAX_STEPS = 40 };
    double length = points[3].time - points[0].time;
    double b = kiln_clamp((points[1].time - points[0].time) / length, 0, 1);
    double c = kiln_clamp((points[2].time - points[0].time) / length, 0, 1);
    double wanted = kiln_clamp((time - points[0].time) / length, 0, 1);
    double low = 0;
    double high = 1;
    double t = wanted;
    for (int step = 0; step < MAX_STEPS; step++) {
        double error = cubic(0, b, c, 1, t) - wanted;
        if (fabs(error) < 1e-9) {
            break;
        }
        *(error < 0 ? &low : &high) = t;
        double u = 1 - t;
        t -= error / (3 * (u * u * b + 2 * u * t * (c - b) + t * t * (1 - c)));
        t = t > low && t < high ? t : (low + high) / 2;
    }
    return cubic(points[0].value, points[1].value, points[2].value, points[3].value, t);
}
