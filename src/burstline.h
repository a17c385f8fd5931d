/* burstline's C interface. Link with `pkg-config --libs burstline`.
 *
 * No call prints or exits. A handle serves one thread at a time; different handles are independent.
 * Texts are UTF-8. Every free and close takes NULL. */
#ifndef BURSTLINE_H
#define BURSTLINE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define BURSTLINE_API __attribute__((visibility("default")))
#else
#define BURSTLINE_API
#endif

typedef enum {
    BURSTLINE_OK = 0,
    BURSTLINE_NO_MEMORY = 1,
    BURSTLINE_BAD_INPUT = 2, /* a file is missing, malformed or past a limit */
    BURSTLINE_BAD_USAGE = 3, /* an argument makes no sense */
    BURSTLINE_FAILED = 4     /* an output could not be written */
} burstline_status;

/* Such as "0.1.0". */
BURSTLINE_API const char *burstline_version(void);

/* ---- Analysis ---- */

typedef struct burstline_job burstline_job;

/* NULL when memory runs out. */
BURSTLINE_API burstline_job *burstline_job_new(void);
BURSTLINE_API void burstline_job_free(burstline_job *job);

/* One line about the last failure. It lives until the next call on the job. */
BURSTLINE_API const char *burstline_job_error(const burstline_job *job);

/* Sets an option of `burstline analyze` by its name without dashes: ("min-slowdown", "5%"),
 * ("config", "cluster.xml"), ("strict", "yes"). The value is copied. */
BURSTLINE_API burstline_status burstline_job_set(burstline_job *job, const char *name,
                                                 const char *value);

/* Analyses the files and folders of one run, and writes folder/results.db whole or not at all.
 * It switches GSL's aborting error handler off for the process. */
BURSTLINE_API burstline_status burstline_analyze(burstline_job *job, const char *const *traces,
                                                 size_t trace_count, const char *folder);

/* ---- Results ---- */

typedef struct burstline_results burstline_results;

/* Opens a results folder or database, read-only. *results is set also after a failure, so that it
 * can tell the error, and must be closed; it is NULL only when memory ran out. */
BURSTLINE_API burstline_status burstline_results_open(const char *path,
                                                      burstline_results **results);
BURSTLINE_API void burstline_results_close(burstline_results *results);
BURSTLINE_API const char *burstline_results_error(const burstline_results *results);

/* Starts one SQL query on the tables, and ends the one before. */
BURSTLINE_API burstline_status burstline_query(burstline_results *results, const char *sql);

/* Moves to the next row: 1 if there is one, 0 at the end, and -1 after a failure. */
BURSTLINE_API int burstline_next_row(burstline_results *results);

/* Columns count from 0. A name or text is NULL, a real NaN and an integer `unknown` where the value
 * is unknown or there is no such column. Texts live until the next row. */
BURSTLINE_API int burstline_column_count(const burstline_results *results);
BURSTLINE_API const char *burstline_column_name(const burstline_results *results, int column);
BURSTLINE_API const char *burstline_text(const burstline_results *results, int column);
BURSTLINE_API double burstline_real(const burstline_results *results, int column);
BURSTLINE_API int64_t burstline_integer(const burstline_results *results, int column,
                                        int64_t unknown);

/* ---- Algorithms. `threads` is 1 or more, or 0 for all processors; it never changes a result. ----
 */

/* Exact DBSCAN on fewer than 2^31 points of 1 to 8 finite coordinates, one point after another.
 * Neighbours lie within `eps`, and a point counts itself. Writes `count` labels: 0 for noise, and
 * clusters from 1 in the order of their first points. */
BURSTLINE_API burstline_status burstline_dbscan(const double *coordinates, size_t count,
                                                size_t dimensions, double eps, size_t min_points,
                                                int threads, uint32_t *labels);

/* Aligns rows of symbols below `alphabet`. Row r is symbols[starts[r]] up to symbols[starts[r +
 * 1]], with starts[0] 0 and fewer than 2^31 symbols in all. `weights` has one number of 0 or more
 * for each symbol, or is NULL to weigh by count. Writes each symbol's column to `columns`, and the
 * Cluster Sequence Score, which is NaN without symbols, to `score`. */
BURSTLINE_API burstline_status burstline_align(const uint32_t *symbols, const size_t *starts,
                                               size_t rows, size_t alphabet, const double *weights,
                                               int threads, uint32_t *columns, double *score);

#ifdef __cplusplus
}
#endif

#endif
