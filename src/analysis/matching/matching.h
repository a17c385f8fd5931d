/* Which calls of different ranks are one communication, and how the ranks' clocks differ. */
#ifndef BL_ANALYSIS_MATCHING_MATCHING_H
#define BL_ANALYSIS_MATCHING_MATCHING_H

#include "analysis/peers.h"

typedef struct {
    size_t rank; /* index into the run's ranks */
    bl_call *call;
} bl_partner;

typedef struct {
    size_t count;
    bl_partner *partners; /* match after match; two or more each */
    size_t *starts;       /* into `partners`, with one more at the end */
    bl_ns *offsets;       /* by rank: its clock less the first rank's; 0 where nothing tells */
} bl_matching;

/* Sets `match` and `wait` in the run's calls. `marked` says that the steps are the trace's own.
 * Memory comes from `arena`. */
BL_MUST_CHECK bl_status bl_match_calls(const bl_run *run, const bl_peers *peers, bool marked,
                                       bl_arena *arena, bl_matching *matching);

/* Whether no member of this call can end before all have begun. */
bool bl_is_synchronising(const bl_call *call);

/* A part of bl_match_calls: sets the offsets from the ends of matched calls. */
BL_MUST_CHECK bl_status bl_estimate_clocks(const bl_run *run, bl_matching *matching);

#endif
