#include "report/verdict.h"

#include <math.h>
#include <string.h>

#include "base/vector.h"
#include "collection/collection.h"
#include "report/escape.h"

enum {
    LINE_WIDTH = 96,
    MOST_LISTED = 8
};

static void add_paragraph(bl_text *out, int indent, const char *format, ...) BL_PRINTF(3);

static void add_paragraph(bl_text *out, int indent, const char *format, ...)
{
    bl_text raw = {0}, text = {0};
    va_list arguments;
    va_start(arguments, format);
    bl_text_vadd(&raw, format, arguments);
    va_end(arguments);
    bl_escape_plain(&text, raw.failed ? "" : raw.at);
    out->failed |= raw.failed || text.failed;
    for (const char *line = text.at; !out->failed && *line; line += *line == ' ') {
        size_t length = strcspn(line, " ");
        for (size_t word = 0; line[length] && (word = 1 + strcspn(line + length + 1, " "),
                                              length + word + (size_t)indent <= LINE_WIDTH);)
            length += word;
        bl_text_add(out, "%*s%.*s\n", indent, "", (int)length, line);
        line += length;
    }
    free(raw.at);
    free(text.at);
}

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static bl_time_text cell_time(sqlite3_stmt *query, int column)
{
    return bl_describe_time(1e3 * bl_cell_real(query, column));
}

static void add_overview(bl_store *store, bl_text *out)
{
    double ranks = bl_summary_real(store, "ranks"),
           iterations = bl_summary_real(store, "iterations");
    double bursts = bl_summary_real(store, "bursts"), clusters = bl_summary_real(store, "clusters");
    bl_text_add(out, "%.0f rank%s, ", ranks, plural(ranks));
    if (iterations > 0)
        bl_text_add(out, "%.0f iteration%s%s", iterations, plural(iterations),
                    bl_summary_is(store, "iteration_source", "discovered") ? " (discovered)" : "");
    else
        bl_text_add(out, "no iterations (%s)",
                    bursts > 0 ? "none are marked, and the work has no period" : "none are marked");
    if (clusters > 0)
        bl_text_add(out, ", %.0f burst%s in %.0f cluster%s, score %.3f\n\n", bursts, plural(bursts),
                    clusters, plural(clusters), bl_summary_real(store, "score"));
    else if (bursts > 0)
        bl_text_add(out, ", %.0f burst%s and no cluster\n\n", bursts, plural(bursts));
    else
        bl_text_add(out, ", no bursts to cluster\n\n");
}

static void add_more(bl_store *store, bl_text *out, const char *table)
{
    double more =
        bl_single_real(store, bl_query(store, "SELECT count(*) FROM %s", table)) - MOST_LISTED;
    if (more > 0)
        add_paragraph(out, 4, "... and %.0f more in the table `%s`.", more, table);
}

static void add_findings(bl_store *store, bl_text *out)
{
    sqlite3_stmt *query = bl_query(store,
                                   "SELECT kind, subject, cost_us, text, (SELECT saving_us FROM "
                                   "whatif w WHERE w.subject IN (f.subject, 'node ' || f.subject)),"
                                   " (SELECT slowdown FROM whatif w WHERE w.subject IN (f.subject, "
                                   "'node ' || f.subject)) FROM findings f LIMIT %d",
                                   MOST_LISTED);
    while (bl_next_row(store, &query)) {
        bool costed = !isnan(bl_cell_real(query, 2));
        add_paragraph(out, 0, "%s: %s%s%s", bl_cell_text(query, 0), bl_cell_text(query, 1),
                      costed ? ", costs " : "", costed ? cell_time(query, 2).text : "");
        add_paragraph(out, 4, "%s", bl_cell_text(query, 3));
        if (bl_cell_real(query, 5) >= 1.005)
            add_paragraph(out, 4, "At its peers' cost the run would be %s shorter (%.0f%%).",
                          cell_time(query, 4).text, 100 * (1 - 1 / bl_cell_real(query, 5)));
    }
    add_more(store, out, "findings");
}

static void add_ranks(bl_store *store, bl_text *out)
{
    double all = bl_summary_real(store, "ranks");
    double healthy = bl_single_real(
        store, bl_query(store, "SELECT count(*) FROM ranks WHERE class = 'healthy'"));
    double open = bl_single_real(
        store, bl_query(store, "SELECT count(*) FROM ranks WHERE class = 'undetermined'"));
    if (healthy == all)
        add_paragraph(out, 0, "All %.0f ranks are healthy: none is slower than its peers.", all);
    else if (healthy == 1)
        add_paragraph(out, 0, "1 rank is healthy.");
    else if (healthy > 0)
        add_paragraph(out, 0, "%.0f ranks are healthy.", healthy);
    if (open > 0)
        add_paragraph(out, 0, "%.0f rank%s undetermined.", open, open == 1 ? " is" : "s are");
    sqlite3_stmt *query =
        bl_query(store, "SELECT rank, evidence FROM ranks WHERE (class = 'undetermined' AND "
                        "(suspect OR NOT EXISTS (SELECT 1 FROM ranks WHERE suspect)))"
                        " OR (class = 'healthy' AND slowdown_high < 0.9) GROUP BY class, CASE WHEN "
                        "suspect THEN rank END ORDER BY slowdown DESC LIMIT 3");
    while (bl_next_row(store, &query))
        add_paragraph(out, 4, "Rank %s: %s", bl_cell_text(query, 0), bl_cell_text(query, 1));
}

static void add_anomalies(bl_store *store, bl_text *out)
{
    sqlite3_stmt *query =
        bl_query(store,
                 "SELECT * FROM (SELECT iteration, kind, rank, phase, abs(excess_us), usual_us, "
                 "excess_us FROM anomalies ORDER BY 5 DESC LIMIT %d) ORDER BY 1",
                 MOST_LISTED);
    for (bool is_first = true; bl_next_row(store, &query); is_first = false) {
        const char *rank = bl_cell_text(query, 2), *phase = bl_cell_text(query, 3);
        if (is_first)
            bl_text_add(out, "Anomalous iterations:\n");
        add_paragraph(out, 4, "%s: %s, %s %s the usual %s%s%s%s%s", bl_cell_text(query, 0),
                      bl_cell_text(query, 1), cell_time(query, 4).text,
                      bl_cell_real(query, 6) < 0 ? "under" : "over", cell_time(query, 5).text,
                      *rank ? ", rank " : "", rank, *phase ? ", in " : "", phase);
    }
    add_more(store, out, "anomalies");
}

static void add_communication(bl_store *store, bl_text *out)
{
    double threshold = 100 * bl_summary_real(store, "communication_threshold");
    sqlite3_stmt *query =
        bl_query(store, "SELECT count(*), sum(communication_ratio >= (SELECT value FROM summary "
                        "WHERE key = 'communication_threshold')),"
                        " 100 * min(communication_ratio), 100 * max(communication_ratio),"
                        " (SELECT value FROM summary WHERE key = 'communication_advice') FROM "
                        "totals WHERE communication_ratio > 0");
    while (bl_next_row(store, &query)) {
        bool explained =
            bl_single_real(
                store,
                bl_query(store, "SELECT count(*) FROM ranks WHERE class = 'undetermined'")) == 0;
        if (bl_cell_real(query, 0) == 1)
            add_paragraph(out, 0, "Communication ratio: %.0f%%.", bl_cell_real(query, 2));
        else if (bl_cell_real(query, 0) > 1)
            add_paragraph(out, 0,
                          "Communication ratio: %.0f%% to %.0f%%, with %.0f of %.0f ranks at %g%% "
                          "or more%s%s.",
                          bl_cell_real(query, 2), bl_cell_real(query, 3), bl_cell_real(query, 1),
                          bl_cell_real(query, 0), threshold, explained ? "" : "; ",
                          explained ? "" : bl_cell_text(query, 4));
    }
}

bl_status bl_write_verdict(bl_store *store, bl_text *out)
{
    add_overview(store, out);
    add_findings(store, out);
    add_ranks(store, out);
    add_anomalies(store, out);
    add_communication(store, out);
    return out->failed ? BL_NO_MEMORY : store->status;
}

const char *bl_explain_empty(bl_store *store, const char *table)
{
    static const char no_steps[] =
        "the trace marks no iterations and its work has no period: profile with a schedule, or "
        "name a mark with --iteration-marker";
    static const char no_loader[] =
        "the trace shows no data loader: in PyTorch, iterate over a DataLoader while profiling";
    static const char ascend_only[] = "only Ascend captures record this";
    static const char *const reasons[][2] = {
        {"iterations", no_steps},
        {"communication", no_steps},
        {"breakdown", no_steps},
        {"queues", no_loader},
        {"preparation", no_loader},
        {"workload", ascend_only},
        {"workload_by_type", ascend_only},
        {"utilization", ascend_only},
        {"links", "the trace records no traffic between pairs of ranks"},
        {"operators", "the trace records no operators"},
        {"whatif", "a replay needs bursts, and calls that match across ranks"},
        {"refinement", "refinement runs only when no eps is given"}};
    bool is_ascend = bl_summary_is(store, "format", "ascend") ||
                     bl_summary_is(store, "format", "ascend-cluster") ||
                     bl_summary_is(store, "format", "mindspore");
    if (is_ascend && bl_collection_advice(table))
        return bl_collection_advice(table);
    for (size_t i = 0; i < BL_COUNT_OF(reasons); i++)
        if (strcmp(reasons[i][0], table) == 0)
            return reasons[i][1];
    return NULL;
}
