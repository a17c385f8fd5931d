#include "algorithms/chain.h"

#include <math.h>
#include <string.h>

/* Skipping a column costs this part of what a typical row gains there. It only steers the band. */
#define SKIP_COST 0.5

/* Lists each symbol's columns in order. */
static bool index_profile(const bl_chain_profile *profile, bl_chain_space *space)
{
    if (!BL_RESERVE(space->lists, profile->alphabet + 1) ||
        !BL_RESERVE(space->entries, profile->count + 1))
        return false;
    bl_chain_list *lists = space->lists.at;
    bl_chain_entry *entries = space->entries.at;
    memset(lists, 0, profile->alphabet * sizeof *lists);
    for (size_t column = 0; column < profile->count; column++)
        lists[profile->symbols[column]].end++;
    for (uint32_t symbol = 0, first = 0; symbol < profile->alphabet; symbol++) {
        first += lists[symbol].end;
        lists[symbol] = (bl_chain_list){first, first, first};
    }
    for (size_t column = profile->count; column-- > 0;) {
        bl_chain_list *list = &lists[profile->symbols[column]];
        uint32_t heavier = list->first;
        while (heavier < list->end && entries[heavier].gain <= profile->gains[column])
            heavier = entries[heavier].heavier;
        list->cursor = --list->first;
        entries[list->first] = (bl_chain_entry){(uint32_t)column, heavier, profile->gains[column]};
    }
    return true;
}

/* The first entry from `at` on that is not before `column`. */
static uint32_t gallop(const bl_chain_entry *entries, uint32_t at, uint32_t end, uint32_t column)
{
    for (uint32_t step = 1; at < end && entries[at].column < column;) {
        if (step < end - at && entries[at + step].column < column) {
            at += step;
            step *= 2;
        } else if (step > 1) {
            step /= 2;
        } else {
            at++;
        }
    }
    return at;
}

typedef struct {
    bl_chain_state *at;
    size_t count;
} frontier;

/* States come in order of column, and stay only if they gain more than all before them. */
static void admit(frontier *next, bl_chain_state state)
{
    if (next->count > 0 && next->at[next->count - 1].next_column == state.next_column)
        next->count--;
    next->at[next->count++] = state;
}

/* Gives each state the chance to match one more symbol, before the column of the next state. */
static void advance(bl_chain_space *space, frontier states, bl_chain_list *list, uint32_t index,
                    frontier *next, size_t room)
{
    const bl_chain_entry *entries = space->entries.at;
    uint32_t at = list->cursor = gallop(entries, list->cursor, list->end, states.at[0].next_column);
    double best = -1;
    for (size_t s = 0; s < states.count; s++) {
        bl_chain_state state = states.at[s];
        if (state.gain > best) {
            admit(next, state);
            best = state.gain;
        }
        uint32_t limit = s + 1 < states.count ? states.at[s + 1].next_column : UINT32_MAX;
        at = gallop(entries, at, list->end, state.next_column);
        for (uint32_t e = at; e < list->end && entries[e].column < limit; e = entries[e].heavier) {
            if (state.gain + entries[e].gain <= best || next->count + states.count - s >= room)
                continue;
            best = state.gain + entries[e].gain;
            space->links.at[space->links.count] =
                (bl_chain_link){index, entries[e].column, state.link};
            admit(next,
                  (bl_chain_state){entries[e].column + 1, (uint32_t)space->links.count++, best});
        }
    }
}

static frontier narrow(const bl_chain_profile *profile, frontier states, size_t band)
{
    if (states.count <= band)
        return states;
    size_t centre = 0;
    double best = -INFINITY;
    for (size_t s = 0; s < states.count; s++) {
        double promise =
            states.at[s].gain - SKIP_COST * profile->expected[states.at[s].next_column];
        if (promise > best) {
            best = promise;
            centre = s;
        }
    }
    size_t first = centre > band ? centre - band : 0;
    return (frontier){states.at + first, BL_MIN(states.count, centre + band + 1) - first};
}

bool bl_chain(const bl_chain_profile *profile, const uint32_t *row, size_t length, size_t band,
              bl_chain_space *space, uint32_t *columns)
{
    size_t room = 6 * BL_MIN(band, profile->count) + 32;
    if (!index_profile(profile, space) || !BL_RESERVE(space->states[0], room) ||
        !BL_RESERVE(space->states[1], room))
        return false;
    frontier states = {space->states[1].at, 1};
    states.at[0] = (bl_chain_state){0, BL_UNMATCHED, 0};
    space->links.count = 0;
    for (size_t i = 0; i < length; i++) {
        if (space->links.count + room >= BL_UNMATCHED ||
            !BL_RESERVE(space->links, space->links.count + room))
            return false;
        frontier next = {space->states[i % 2].at, 0};
        advance(space, states, &space->lists.at[row[i]], (uint32_t)i, &next, room);
        states = narrow(profile, next, band);
        columns[i] = BL_UNMATCHED;
    }
    for (uint32_t link = states.at[states.count - 1].link; link != BL_UNMATCHED;
         link = space->links.at[link].previous)
        columns[space->links.at[link].index] = space->links.at[link].column;
    return true;
}

void bl_chain_space_free(bl_chain_space *space)
{
    free(space->lists.at);
    free(space->entries.at);
    free(space->links.at);
    free(space->states[0].at);
    free(space->states[1].at);
    *space = (bl_chain_space){0};
}
