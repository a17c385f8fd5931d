/* The best way to lay one row on a profile: a heaviest common subsequence, with free gaps. */
#ifndef BL_ALGORITHMS_CHAIN_H
#define BL_ALGORITHMS_CHAIN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"

#define BL_UNMATCHED UINT32_MAX

typedef struct {
    const uint32_t *symbols; /* of each column; below `alphabet` */
    const double *gains;     /* above 0: what a match in the column is worth */
    const double *expected;  /* what a typical row gains before each column; one more at the end */
    size_t count, alphabet;
} bl_chain_profile;

/* A partial match: the highest gain with which the row so far ends before some column. */
typedef struct {
    uint32_t next_column;
    uint32_t link; /* its last match */
    double gain;
} bl_chain_state;

typedef struct {
    uint32_t index, column, previous;
} bl_chain_link;

typedef struct {
    uint32_t column;
    uint32_t heavier; /* the next entry of its symbol with a higher gain */
    double gain;
} bl_chain_entry;

typedef struct {
    uint32_t first, end, cursor;
} bl_chain_list;

/* Memory that is reused from call to call. Zeroed is empty. */
typedef struct {
    BL_VECTOR(bl_chain_list) lists; /* by symbol, into `entries` */
    BL_VECTOR(bl_chain_entry) entries;
    BL_VECTOR(bl_chain_link) links;
    BL_VECTOR(bl_chain_state) states[2];
} bl_chain_space;

/* Sets columns[i] to the column of row[i], ascending, or to BL_UNMATCHED. Only the partial matches
 * that no other beats in both gain and place are followed, and of those `band` on either side of
 * the most promising, so the cost is length times band. A band as wide as the profile is exact.
 * False: no memory. */
BL_MUST_CHECK bool bl_chain(const bl_chain_profile *profile, const uint32_t *row, size_t length,
                            size_t band, bl_chain_space *space, uint32_t *columns);

void bl_chain_space_free(bl_chain_space *space);

#endif
