/* Cuts a sequence into repetitions of its main loop. They may differ in length. */
#ifndef BL_ALGORITHMS_PERIOD_H
#define BL_ALGORITHMS_PERIOD_H

#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"

typedef struct {
    uint64_t place; /* where in the program it ran */
    uint32_t label; /* how it ran; 0 when that is unknown */
    double time;    /* or another measure of its work */
} bl_beat;

typedef struct {
    const bl_beat *beats;
    size_t count, labels; /* each label is below `labels` */
    double tolerance;     /* beats of one place whose times differ by less are alike, whatever their
                             labels */
} bl_rhythm;

typedef BL_VECTOR(size_t) bl_borders;

/* Fills an empty vector with the first beat of each repetition and then the end of the last; it
 * stays empty without three repetitions. False: no memory. */
BL_MUST_CHECK bool bl_find_period(const bl_rhythm *rhythm, bl_borders *borders);

#endif
