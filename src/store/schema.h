/* The layout of results.db, which docs/database.md describes. */
#ifndef BL_STORE_SCHEMA_H
#define BL_STORE_SCHEMA_H

#define BL_RESULTS_FILE "results.db"
#define BL_APPLICATION_ID 0x42524c4e /* "BRLN" */
#define BL_FORMAT_VERSION 1

typedef struct {
    const char *name;
    const char
        *columns; /* of a table, before `run`; NULL for a view or where they depend on the run */
    const char *view;
    const char *order; /* in which it is shown; NULL: as stored */
    const char *about;
} bl_table;

/* Up to one without a name. */
extern const bl_table bl_tables[];

/* Any letter case; NULL when there is none. */
const bl_table *bl_find_table(const char *name);

/* The operators of `operator_times` rows that meet a condition, which goes between the two. */
#define BL_OPERATORS_FROM                                                                          \
    "SELECT model, op_type, core_type, sum(count) AS count, round(sum(total_us), 3) AS total_us, " \
    "min(min_us) AS min_us, sum(total_us) / sum(count) AS avg_us, max(max_us) AS max_us, "         \
    "100 * sum(total_us) / sum(sum(total_us)) OVER (PARTITION BY run, model) AS ratio_percent, "   \
    "run FROM operator_times WHERE "
#define BL_OPERATORS_GROUPED " GROUP BY run, model, op_type, core_type"

#endif
