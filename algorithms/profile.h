/* Progressive alignment of a few distinct rows. Each column holds one symbol: that loses nothing,
 * since splitting a mixed column leaves the Cluster Sequence Score as it is. */
#ifndef BL_ALGORITHMS_PROFILE_H
#define BL_ALGORITHMS_PROFILE_H

#include "algorithms/chain.h"

typedef struct {
    const uint32_t *symbols;
    uint32_t *columns; /* the result, one for each symbol */
    size_t length;
    size_t copies; /* how many equal rows it stands for */
} bl_profile_row;

typedef struct {
    bl_profile_row *rows; /* aligned in this order */
    size_t row_count, alphabet;
    const double *costs; /* by symbol, above 0: the score that one more column of it loses */
    size_t band;         /* see bl_chain */
    size_t widest_band;  /* for a row that fits badly */
    size_t rounds;       /* how often each row may be taken out and laid on the rest again */
} bl_profile_task;

/* Fills the rows' columns, from 0 up to *width. False: no memory. */
BL_MUST_CHECK bool bl_profile_align(const bl_profile_task *task, bl_chain_space *space,
                                    size_t *width);

#endif
