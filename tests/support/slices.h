/* Chrome-trace fixtures, written with ' in place of ". */
#ifndef BL_TESTS_SLICES_H
#define BL_TESTS_SLICES_H

#include "tests/support/support.h"

#define SLICE(category, name, pid, tid, ts, dur, args)                                             \
    "{'ph': 'X', 'cat': '" category "', 'name': '" name "', 'pid': " #pid ", 'tid': " #tid         \
    ", 'ts': " #ts ", 'dur': " #dur ", 'args': {" args "}},\n"
#define EVENTS(members, events) "{" members "'traceEvents': [" events "{}]}"

const char *write_json(const char *folder, const char *name, const char *text);
bl_run read_json(const char *text);

/* `expected` lists each burst's phase and microseconds, with "!" when a collective closes it and
 * "?" when it is counted out: "forward 5, backward 9!". */
void assert_bursts(const bl_rank *rank, const char *expected);

#endif
