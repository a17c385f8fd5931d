/* Multiple sequence alignment that maximises the Cluster Sequence Score. */
#ifndef BL_ALGORITHMS_ALIGN_H
#define BL_ALGORITHMS_ALIGN_H

#include "algorithms/sequence_score.h"

typedef struct {
    /* For each symbol a number that never falls along a row, such as its iteration. Only symbols
     * with equal numbers share a column, so nothing slips by a period. May be NULL. */
    const uint32_t *segments;
    bool one_symbol_a_column; /* otherwise different symbols share a column where the rows allow */
    bool quick;               /* one pass in a narrow band */
    int threads;
} bl_align_options;

/* Sets positions[i] to the column of symbols[i], ascending within each row and below *width.
 * The result depends neither on how symbols are numbered nor on threads. False: no memory. */
BL_MUST_CHECK bool bl_align(const bl_sequences *sequences, const bl_align_options *options,
                            uint32_t *positions, size_t *width);

#endif
