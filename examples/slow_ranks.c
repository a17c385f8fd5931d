/* Analyses a run and lists the ranks that are not healthy.
 *
 *     cc slow_ranks.c $(pkg-config --cflags --libs burstline) -o slow_ranks
 *     ./slow_ranks TRACE FOLDER */
#include <burstline.h>
#include <stdio.h>

static int list_ranks(const char *folder)
{
    burstline_results *results = NULL;
    int row = -1;
    if (burstline_results_open(folder, &results) == BURSTLINE_OK &&
        burstline_query(results,
                        "SELECT rank, class, slowdown FROM ranks WHERE class <> 'healthy'") ==
            BURSTLINE_OK) {
        while ((row = burstline_next_row(results)) > 0)
            printf("rank %s: %s, %.2f times its peers\n", burstline_text(results, 0),
                   burstline_text(results, 1), burstline_real(results, 2));
    }
    if (row < 0)
        fprintf(stderr, "%s\n", burstline_results_error(results));
    burstline_results_close(results);
    return row < 0;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fprintf(stderr, "usage: slow_ranks TRACE FOLDER\n");
        return 2;
    }
    const char *traces[] = {arguments[1]};
    burstline_job *job = burstline_job_new();
    int failed = !job || burstline_job_set(job, "min-slowdown", "5%") != BURSTLINE_OK ||
                 burstline_analyze(job, traces, 1, arguments[2]) != BURSTLINE_OK;
    if (failed)
        fprintf(stderr, "%s\n", burstline_job_error(job));
    burstline_job_free(job);
    return failed || list_ranks(arguments[2]);
}
