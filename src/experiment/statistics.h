#ifndef BL_EXPERIMENT_STATISTICS_H
#define BL_EXPERIMENT_STATISTICS_H

#include "store/store.h"

/* Gives SQL the function t95(freedom): how many standard errors a 95% interval reaches on either
 * side, or NULL under one degree of freedom. */
void bl_add_statistics(bl_store *store);

#endif
