/* The Cluster Sequence Score (Gonzalez, Gimenez and Labarta 2009). For R rows and a symbol c that
 * stands n(c) times in occ(c) columns, score(c) = n(c) / (R * occ(c)). The global score is the
 * mean of these, weighted by w(c). */
#ifndef BL_ALGORITHMS_SEQUENCE_SCORE_H
#define BL_ALGORITHMS_SEQUENCE_SCORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    const uint32_t *symbols; /* row after row; each below `alphabet`; fewer than 2^31 in all */
    const size_t *starts;    /* row r is [starts[r], starts[r + 1]); empty rows do not count */
    size_t rows, alphabet;
    const double *weights; /* w(c), on any scale; NULL: n(c) */
} bl_sequences;

typedef struct {
    size_t count, columns; /* n(c) and occ(c) */
    double score;          /* 0 for a symbol that does not occur */
} bl_symbol_score;

/* Scores the alignment in which symbols[i] stands in column positions[i]. `by_symbol` has
 * `alphabet` elements, or is NULL. *global is NaN when there are no symbols. False: no memory. */
BL_MUST_CHECK bool bl_sequence_score(const bl_sequences *sequences, const uint32_t *positions,
                                     bl_symbol_score *by_symbol, double *global);

/* The same for the limit that no alignment can pass: occ(c) is at least the most that c stands in
 * one row. */
BL_MUST_CHECK bool bl_sequence_score_bound(const bl_sequences *sequences,
                                           bl_symbol_score *by_symbol, double *global);

#endif
