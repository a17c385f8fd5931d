/* Findings for the accused ranks, and for hosts on which most ranks are slow. */
#include "analysis/diagnosis/diagnosis.h"

typedef struct {
    const bl_rank *rank;
    const bl_verdict *verdict;
} resident;

static int by_host(const void *left, const void *right)
{
    const bl_rank *a = ((const resident *)left)->rank, *b = ((const resident *)right)->rank;
    return a->host != b->host ? bl_name_compare(a->host, b->host) : BL_COMPARE(a->id, b->id);
}

static bl_status blame_host(bl_names *names, const resident *residents, size_t count, int32_t *slow,
                            bl_diagnosis *diagnosis)
{
    size_t slow_count = 0;
    double cost = 0, least = INFINITY, most = 0;
    for (const resident *own = residents; own < residents + count; own++) {
        if (!bl_is_accused(own->verdict) || own->verdict->class == BL_MORE_WORK)
            continue;
        slow[slow_count++] = own->rank->id;
        cost = fmax(cost, own->verdict->cost); /* they lose their time side by side */
        least = fmin(least, own->verdict->slowdown);
        most = fmax(most, own->verdict->slowdown);
    }
    if (slow_count < 2 || 2 * slow_count <= count)
        return BL_OK;
    bl_name members = bl_members_text(names, slow, slow_count), host = residents->rank->host;
    BL_NEED(members);
    bl_name text = bl_intern_format(
        names, "%zu of the %zu ranks on %s are slow, by %.2f to %.2f times: ranks %s.", slow_count,
        count, host, least, most, members);
    return bl_add_finding(diagnosis, (bl_finding){"slow-node", host, text, cost, NULL});
}

static bl_status blame(const bl_run *run, bl_diagnosis *diagnosis, resident *residents,
                       int32_t *slow)
{
    size_t count = run->ranks.count;
    for (size_t r = 0; r < count; r++) {
        const bl_verdict *verdict = &diagnosis->verdicts[r];
        residents[r] = (resident){run->ranks.at[r], verdict};
        if (!bl_is_accused(verdict))
            continue;
        bl_finding finding = {
            verdict->class == BL_SLOW_LINK ? "slow-link" : "slow-rank",
            bl_intern_format(run->names, "rank %d", run->ranks.at[r]->id),
            bl_intern_format(run->names, "%s, %s. %s", bl_class_name(verdict->class),
                             bl_pattern_name(verdict->pattern), verdict->evidence),
            verdict->cost, run->ranks.at[r]};
        BL_TRY(bl_add_finding(diagnosis, finding));
    }
    bl_sort(residents, count, sizeof *residents, by_host);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && residents[end].rank->host == residents[first].rank->host)
            end++;
        if (residents[first].rank->host)
            BL_TRY(blame_host(run->names, residents + first, end - first, slow, diagnosis));
    }
    return BL_OK;
}

bl_status bl_blame_nodes(const bl_case *facts, bl_diagnosis *diagnosis)
{
    bl_arena arena = {0};
    resident *residents = BL_NEW(&arena, resident, facts->run->ranks.count);
    int32_t *slow = BL_NEW(&arena, int32_t, facts->run->ranks.count);
    bl_status status =
        residents && slow ? blame(facts->run, diagnosis, residents, slow) : BL_NO_MEMORY;
    bl_arena_free(&arena);
    return status;
}
