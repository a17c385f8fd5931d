/* Arithmetic on times that may be BL_UNKNOWN. */
#ifndef BL_MODEL_TIMES_H
#define BL_MODEL_TIMES_H

#include <math.h>

#include "base/number.h"
#include "base/vector.h"

/* a + b, where an unknown part counts as nothing and only two unknowns give an unknown. */
static inline bl_ns bl_add_known(bl_ns a, bl_ns b)
{
    if (a == BL_UNKNOWN || b == BL_UNKNOWN)
        return a == BL_UNKNOWN ? b : a;
    return BL_MAX(BL_MIN(a + b, BL_TIME_LIMIT), -BL_TIME_LIMIT);
}

/* a - b, unknown when either is. */
static inline bl_ns bl_difference(bl_ns a, bl_ns b)
{
    return a == BL_UNKNOWN || b == BL_UNKNOWN ? BL_UNKNOWN : bl_add_known(a, -b);
}

static inline double bl_real_time(bl_ns time)
{
    return time == BL_UNKNOWN ? NAN : (double)time;
}

#endif
