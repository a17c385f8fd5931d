/* Makes one list of communications from the several that a capture holds. */
#include <string.h>

#include "base/text.h"
#include "read/ascend/capture.h"

enum {
    TAG_DIGITS = 3
};

/* "hcom_allReduce__170_6_1" is call 6, in run 1 of its graph, of the group whose hash ends in 170.
 * Returns where the three digits stand, or NULL. */
static const char *find_tag(const char *label)
{
    const char *tag = strstr(label, "__");
    return tag && strspn(tag + 2, "0123456789") == TAG_DIGITS && tag[2 + TAG_DIGITS] == '_'
               ? tag + 2
               : NULL;
}

static int64_t sequence_of(const char *tag)
{
    const char *digits = tag + TAG_DIGITS + 1;
    size_t length = strspn(digits, "0123456789");
    int64_t call = 0;
    if (!bl_parse_scaled(digits, length, 0, &call) || call > INT32_MAX)
        return BL_UNKNOWN;
    int64_t run = digits[length] == '_' ? bl_ascend_number(digits + length + 1) : 1;
    return (BL_MAX(run, 1) - 1) << 32 | call;
}

static bl_name group_of_tag(const bl_capture *capture, const char *tag)
{
    bl_name found = NULL;
    size_t count = 0;
    BL_EACH(const bl_hccl_group, group, capture->groups) {
        size_t length = strlen(group->name);
        if (length >= TAG_DIGITS && !memcmp(group->name + length - TAG_DIGITS, tag, TAG_DIGITS)) {
            found = group->name;
            count++;
        }
    }
    return count == 1 ? found : bl_intern(capture->reading->names, tag, TAG_DIGITS);
}

static bl_status complete_call(const bl_capture *capture, bl_hccl_call *next)
{
    bl_call *call = &next->call;
    const char *tag = find_tag(next->label);
    if (tag && !call->group)
        BL_NEED(call->group = group_of_tag(capture, tag));
    if (tag && call->kind == BL_CALL_COLLECTIVE)
        call->sequence = sequence_of(tag);
    const bl_hccl_group *group = bl_capture_group(capture, call->group);
    if (call->kind != BL_CALL_COLLECTIVE && group && group->members.count == 2)
        call->peer = group->members.at[group->members.at[0] == capture->rank->id];
    return BL_OK;
}

/* Fills the groups and sizes that `calls` lack from the calls of the same label in `others`. */
static bl_status borrow_details(bl_hccl_calls *calls, const bl_hccl_calls *others)
{
    bl_index labels = {0};
    const bl_call **by_label = calloc(others->count + 1, sizeof *by_label);
    bool fits = by_label != NULL;
    for (size_t i = 0; i < others->count && fits; i++) {
        uint32_t number = 0;
        fits = bl_index_add(&labels, bl_name_hash(others->at[i].label), &number);
        by_label[number] = &others->at[i].call;
    }
    for (size_t i = 0; i < calls->count && fits; i++) {
        bl_call *call = &calls->at[i].call;
        uint32_t number = bl_index_find(&labels, bl_name_hash(calls->at[i].label));
        if (number != BL_ABSENT && !call->group)
            call->group = by_label[number]->group;
        if (number != BL_ABSENT && call->bytes == BL_UNKNOWN)
            call->bytes = by_label[number]->bytes;
    }
    free(by_label);
    bl_index_free(&labels);
    return fits ? BL_OK : BL_NO_MEMORY;
}

static int outermost_first(const void *left, const void *right)
{
    const bl_hccl_call *a = left, *b = right;
    if (a->call.begin != b->call.begin)
        return BL_COMPARE(a->call.begin, b->call.begin);
    return a->call.end != b->call.end ? BL_COMPARE(b->call.end, a->call.end)
                                      : bl_name_compare(b->label, a->label);
}

/* A communication that runs on the vector cores is listed again as the kernel inside it. */
static void drop_inner_kernels(bl_hccl_calls *calls)
{
    BL_SORT(*calls, outermost_first);
    size_t kept = 0;
    for (size_t i = 0; i < calls->count; i++) {
        const bl_hccl_call *next = &calls->at[i], *outer = &calls->at[kept - (kept > 0)];
        bool inside = kept > 0 && next->call.begin < outer->call.end && find_tag(outer->label) &&
                      (next->label == outer->label || !find_tag(next->label));
        if (!inside)
            calls->at[kept++] = *next;
    }
    calls->count = kept;
}

static void add_known(bl_ns *sum, bl_ns more)
{
    if (more != BL_UNKNOWN)
        *sum = BL_MIN(BL_MAX(*sum, 0) + more, BL_TIME_LIMIT);
}

/* Whether the calls make up the communication time that the profiler reported. */
static bool add_up(const bl_rank *rank, const bl_hccl_calls *calls)
{
    bl_ns reported = 0, listed = 0;
    BL_EACH(const bl_times, times, rank->reported_times)
        add_known(&reported, times->communication);
    BL_EACH(const bl_hccl_call, next, *calls)
        add_known(&listed, next->call.end - next->call.begin);
    return !bl_falls_short(listed, reported);
}

static bl_status sum_waits(bl_capture *capture)
{
    BL_EACH(const bl_hccl_call, next, capture->summarised_calls) {
        bl_times *times = bl_capture_times(capture, next->call.iteration);
        BL_NEED(times);
        add_known(&times->wait, next->wait);
        add_known(&times->transfer, next->transfer);
    }
    return BL_OK;
}

bl_status bl_capture_settle_calls(bl_capture *capture)
{
    bl_rank *rank = capture->rank;
    bl_hccl_calls *lists[] = {&capture->timed_calls, &capture->summarised_calls,
                              &capture->described_calls};
    bl_hccl_calls *calls = lists[0];
    for (size_t i = 0; i < BL_COUNT_OF(lists); i++)
        drop_inner_kernels(lists[i]);
    for (size_t i = 1; i < BL_COUNT_OF(lists); i++)
        if (lists[i]->count > calls->count && (calls->count == 0 || !add_up(rank, calls)))
            calls = lists[i];
    for (size_t i = 0; i < BL_COUNT_OF(lists); i++)
        if (lists[i] != calls)
            BL_TRY(borrow_details(calls, lists[i]));
    if (add_up(rank, &capture->summarised_calls))
        BL_TRY(sum_waits(capture));
    capture->calls_left_out =
        calls == &capture->summarised_calls && calls->count > 0 && !add_up(rank, calls);
    if (capture->calls_left_out)
        return BL_OK;
    BL_EACH(bl_hccl_call, next, *calls) {
        BL_TRY(complete_call(capture, next));
        BL_NEED(BL_PUSH(rank->calls, next->call));
    }
    return BL_OK;
}

bl_status bl_ascend_note_partial_calls(bl_reading *reading, const char *path, bool left_out)
{
    if (!left_out)
        return BL_OK;
    return bl_note(
        reading, "%s: only some communications are listed, so the profiler's sums are used instead",
        path);
}
