/* Small Paraver traces for the tests of the reader. */
#ifndef BL_TESTS_READ_PARAVER_FIXTURE_H
#define BL_TESTS_READ_PARAVER_FIXTURE_H

#include "tests/support/support.h"

#define HEADER(rest) "#Paraver (01/02/2024 at 10:30):" rest "\n"
#define ONE_THREAD HEADER("100_ns:1(1):1:1(1:1),0")
#define INS ":42000050:"
#define CYC ":42000059:"

/* `pcf` may be NULL. Returns the path of the .prv file. */
static inline const char *write_trace(const char *prv, const char *pcf)
{
    const char *folder = scratch_folder();
    if (pcf)
        write_text(folder, "run.pcf", pcf);
    return write_text(folder, "run.prv", prv);
}

static inline bl_run read_trace(const char *prv, const char *pcf, const bl_read_options *options)
{
    bl_run run;
    bl_error error;
    bl_status status = try_read(write_trace(prv, pcf), options, &run, &error);
    if (status != BL_OK)
        fail_msg("%s", bl_error_text(&error, status));
    return run;
}

static inline void assert_refused(const char *prv, const bl_read_options *options,
                                  const char *reason)
{
    bl_run run;
    bl_error error;
    assert_int_equal(try_read(write_trace(prv, NULL), options, &run, &error), BL_BAD_INPUT);
    assert_contains(error.message, "run.prv");
    assert_contains(error.message, reason);
    bl_run_free(&run);
}

static inline double counter(const bl_rank *rank, const char *name, size_t burst)
{
    return bl_column_get(bl_columns_find(&rank->counters, name), burst);
}

#endif
