/* Iterations from the events that the user names as their marker. */
#include "read/paraver/trace.h"

bl_status bl_prv_take_mark(const bl_prv_trace *trace, bl_prv_thread *thread, int64_t value)
{
    int64_t wanted = trace->meanings.marker_value;
    if (value == 0) {
        thread->depth -= thread->depth > 0;
        if (thread->marks.count > 0 && thread->depth == thread->mark_depth &&
            BL_LAST(thread->marks).left == BL_UNKNOWN)
            BL_LAST(thread->marks).left = thread->now.time;
        return BL_OK;
    }
    if (wanted == 0 || value == wanted) {
        BL_NEED(BL_PUSH(thread->marks, (bl_prv_mark){thread->now.time, BL_UNKNOWN, value}));
        thread->mark_depth = thread->depth;
    }
    thread->depth++;
    return BL_OK;
}

bool bl_prv_marks_count_up(const bl_prv_trace *trace)
{
    for (size_t i = 0; i < trace->threads.count; i++) {
        int64_t before = 0;
        BL_EACH(const bl_prv_mark, mark, trace->threads.at[i]->marks) {
            if (mark->value <= before || mark->value > INT32_MAX)
                return false;
            before = mark->value;
        }
    }
    return trace->meanings.marker_value == 0;
}

/* Whether the marked regions are the iterations, rather than short things at their starts. */
static bool marks_enclose(const bl_prv_mark *marks, size_t count)
{
    bl_ns inside = 0;
    for (size_t i = 0; i + 1 < count; i++)
        inside +=
            (marks[i].left != BL_UNKNOWN ? marks[i].left : marks[i + 1].begin) - marks[i].begin;
    return 2 * inside >= marks[count - 1].begin - marks[0].begin;
}

/* A last iteration without an end mark is left out, as it would take in the program's tear-down. */
bl_status bl_prv_make_steps(const bl_prv_thread *thread, bool numbered, bl_rank *rank)
{
    const bl_prv_mark *marks = thread->marks.at;
    size_t count = thread->marks.count;
    bool enclose = count > 0 && marks_enclose(marks, count);
    for (size_t i = 0; i < count; i++) {
        bl_ns end = enclose ? marks[i].left : BL_UNKNOWN;
        if (end == BL_UNKNOWN && i + 1 == count)
            break;
        bl_step step =
            bl_step_between(marks[i].begin, end != BL_UNKNOWN ? end : marks[i + 1].begin);
        step.number = (int32_t)(numbered ? marks[i].value : (int64_t)i + 1);
        BL_NEED(BL_PUSH(rank->steps, step));
    }
    return BL_OK;
}
