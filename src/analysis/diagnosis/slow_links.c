/* Findings for slow links, and the class of a rank that is the cause of them. */
#include "analysis/diagnosis/diagnosis.h"

/* One direction of a rank's judged links. */
typedef struct {
    double bytes, slow_bytes, slow_time, cost;
    size_t slow_links;
} traffic;

typedef struct {
    traffic out, in;
} rank_traffic;

static double cost_of(const bl_link_total *total)
{
    return (double)total->link.time * (1 - total->bandwidth / total->usual);
}

static void add(traffic *sum, const bl_link_total *total)
{
    sum->bytes += (double)total->link.bytes;
    if (total->slow) {
        sum->slow_bytes += (double)total->link.bytes;
        sum->slow_time += (double)total->link.time;
        sum->cost += cost_of(total);
        sum->slow_links++;
    }
}

static bool slow_with_all(const traffic *sum)
{
    return sum->slow_links > 1 && 2 * sum->slow_bytes > sum->bytes;
}

static bl_status accuse(bl_names *names, const traffic *sum, const char *verb, bl_verdict *verdict)
{
    double usual_time = sum->slow_time - sum->cost;
    *verdict = (bl_verdict){.class = BL_SLOW_LINK,
                            .slowdown = sum->slow_time / usual_time,
                            .low = NAN,
                            .high = NAN,
                            .first_iteration = BL_NONE,
                            .cost = sum->cost};
    BL_NEED(verdict->evidence =
                bl_intern_format(names,
                                 "It %s %.0f%% of its bytes over %zu slow link%s, at %.2f GB/s "
                                 "where like links reach %.2f.",
                                 verb, 100 * sum->slow_bytes / sum->bytes, sum->slow_links,
                                 sum->slow_links > 1 ? "s" : "", sum->slow_bytes / sum->slow_time,
                                 sum->slow_bytes / usual_time));
    return BL_OK;
}

static bl_status judge(const bl_case *facts, bl_diagnosis *diagnosis, rank_traffic *ranks,
                       bool *explained)
{
    const bl_run *run = facts->run;
    BL_EACH(const bl_link_total, total, *facts->links) {
        if (isnan(total->usual))
            continue;
        add(&ranks[bl_find_rank(run, total->link.source)].out, total);
        add(&ranks[bl_find_rank(run, total->link.destination)].in, total);
    }
    BL_EACH(const bl_link_total, total, *facts->links) {
        if (!total->slow)
            continue;
        const bl_link *link = &total->link;
        size_t from = bl_find_rank(run, link->source), to = bl_find_rank(run, link->destination);
        if (to < run->ranks.count && slow_with_all(&ranks[to].in) &&
            !slow_with_all(&ranks[from].out))
            explained[from] = true;
        bl_name text =
            bl_intern_format(run->names,
                             "The %s link from rank %d to rank %d moved %.1f MB at %.2f GB/s; like "
                             "links reach %.2f GB/s.",
                             link->type ? link->type : "unnamed", link->source, link->destination,
                             (double)link->bytes / 1e6, total->bandwidth, total->usual);
        bl_name subject =
            bl_intern_format(run->names, "link %d-%d", link->source, link->destination);
        BL_TRY(bl_add_finding(diagnosis,
                              (bl_finding){"slow-link", subject, text, cost_of(total), NULL}));
    }
    for (size_t r = 0; r < run->ranks.count; r++) {
        bl_verdict *verdict = &diagnosis->verdicts[r];
        if (bl_is_accused(verdict))
            continue;
        if (2 * ranks[r].out.slow_bytes > ranks[r].out.bytes && !explained[r])
            BL_TRY(accuse(run->names, &ranks[r].out, "sends", verdict));
        else if (slow_with_all(&ranks[r].in))
            BL_TRY(accuse(run->names, &ranks[r].in, "receives", verdict));
    }
    return BL_OK;
}

bl_status bl_judge_links(const bl_case *facts, bl_diagnosis *diagnosis)
{
    bl_arena arena = {0}; /* ranks that are not in the input share the last place */
    rank_traffic *ranks = BL_NEW(&arena, rank_traffic, facts->run->ranks.count + 1);
    bool *explained = BL_NEW(&arena, bool, facts->run->ranks.count + 1);
    bl_status status =
        ranks && explained ? judge(facts, diagnosis, ranks, explained) : BL_NO_MEMORY;
    bl_arena_free(&arena);
    return status;
}
