/* Which calls of different ranks are one communication, and how the ranks' clocks differ. */
#ifndef BL_ANALYSIS_MATCHING_MATCHING_H
#define BL_ANALYSIS_MATCHING_MATCHING_H

#include "analysis/peers.h"
#include "model/times.h"

typedef struct {
    bl_ns last_arrival; /* on the first rank's clock */
    size_t calls;       /* two or more */
} bl_match;

typedef struct {
    size_t count;
    bl_match *matches;
    bl_ns *offsets; /* by rank: its clock less the first rank's; 0 where nothing tells */
} bl_matching;

/* Sets `match` in the run's calls. `marked` says that the steps are the trace's own. Memory comes
 * from `arena`. */
BL_MUST_CHECK bl_status bl_match_calls(const bl_run *run, const bl_peers *peers, bool marked,
                                       bl_arena *arena, bl_matching *matching);

/* How long before its last partner a matched call began. `rank` is an index into the run's. */
static inline bl_ns bl_lead(const bl_matching *matching, size_t rank, const bl_call *call)
{
    return matching->matches[call->match].last_arrival -
           bl_difference(call->begin, matching->offsets[rank]);
}

/* The part of a call until its last partner arrives, or BL_UNKNOWN. */
static inline bl_ns bl_wait(const bl_matching *matching, size_t rank, const bl_call *call)
{
    return call->match == BL_NONE ? BL_UNKNOWN
                                  : BL_MIN(bl_lead(matching, rank, call), call->end - call->begin);
}

/* Whether no member of this call can end before all have begun. */
bool bl_is_synchronising(const bl_call *call);

#endif
