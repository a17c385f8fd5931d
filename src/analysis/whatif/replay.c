#include "analysis/whatif/replay.h"

#include <string.h>

typedef struct {
    uint32_t event, next_cause;
} visit;

/* Depth first. Stamps of different clocks cannot give the order, since offsets are estimates. */
static bool order_from(bl_replay *replay, uint32_t root, bool *seen, size_t *done, visit **stack,
                       size_t *capacity)
{
    BL_VECTOR(visit) path = {*stack, 0, *capacity};
    bool fits = BL_PUSH(path, (visit){root, replay->cause_starts[root]});
    seen[root] = true;
    while (fits && path.count > 0) {
        visit *top = &BL_LAST(path);
        if (top->next_cause == replay->cause_starts[top->event + 1]) {
            replay->order[(*done)++] = top->event;
            path.count--;
            continue;
        }
        uint32_t cause = replay->causes.at[top->next_cause++].event;
        if (!seen[cause])
            fits = BL_PUSH(path, (visit){cause, replay->cause_starts[cause]});
        seen[cause] = true;
    }
    *stack = path.at;
    *capacity = path.capacity;
    return fits;
}

bl_status bl_order_events(bl_replay *replay, bl_arena *arena)
{
    BL_NEED(replay->order = BL_NEW(arena, uint32_t, replay->event_count));
    bool *seen = calloc(replay->event_count + 1, sizeof *seen), fits = seen != NULL;
    visit *stack = NULL;
    size_t done = 0, capacity = 0;
    for (uint32_t event = 0; event < replay->event_count && fits; event++)
        fits = seen[event] || order_from(replay, event, seen, &done, &stack, &capacity);
    free(stack);
    free(seen);
    return fits ? BL_OK : BL_NO_MEMORY;
}

double bl_run_replay(const bl_replay *replay)
{
    for (size_t i = 0; i < replay->event_count; i++)
        replay->shifts[i] = -INFINITY; /* a cause that closes a cycle never counts */
    for (size_t i = 0; i < replay->event_count; i++) {
        uint32_t event = replay->order[i];
        double shift = -INFINITY;
        for (uint32_t k = replay->cause_starts[event]; k < replay->cause_starts[event + 1]; k++) {
            const bl_cause *cause = &replay->causes.at[k];
            shift = BL_MAX(shift, replay->shifts[cause->event] - cause->slack);
        }
        replay->shifts[event] = (isinf(shift) ? 0 : shift) + replay->changes[event];
    }
    memset(replay->changes, 0, replay->event_count * sizeof *replay->changes);
    double saving = 0, ranks = 0;
    for (size_t r = 0; r < replay->run->ranks.count; r++) {
        size_t after_bursts = bl_call_task(replay, r, 0);
        if (after_bursts > replay->first_tasks[r]) {
            saving -= replay->shifts[2 * after_bursts - 1];
            ranks++;
        }
    }
    return ranks > 0 ? saving / ranks : 0;
}
