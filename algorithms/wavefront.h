/* A longest common subsequence of two rows that are nearly equal (Myers, "An O(ND) Difference
 * Algorithm and Its Variations", 1986). */
#ifndef BL_ALGORITHMS_WAVEFRONT_H
#define BL_ALGORITHMS_WAVEFRONT_H

#include "algorithms/chain.h"

typedef struct {
    const uint32_t *symbols;
    size_t length; /* below 2^31 */
} bl_symbols;

/* Sets places[i] to the place in `model` of row[i], ascending, or to BL_UNMATCHED. Paths that fall
 * over `lag` symbols behind the furthest are dropped, which makes the cost linear; a lag of both
 * lengths together is exact. False: no memory, or it takes over `effort` steps. */
BL_MUST_CHECK bool bl_wavefront(bl_symbols row, bl_symbols model, size_t lag, size_t effort,
                                uint32_t *places);

#endif
