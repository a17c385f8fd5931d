/* What the fuzzer attacks. An input is a bundle of files as `tail -v -n +1 FILE...` prints it: a
 * line "==> path <==" begins each. */
#ifndef BL_TESTS_FUZZ_TARGETS_H
#define BL_TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

/* Unpacks the bundle and gives it to the named parser, and its result to all that follows. False
 * for an unknown target, for a failure without a message, and when a small input exhausts memory.
 */
bool fuzz_target_holds(const char *target, const char *bundle, size_t length);

#endif
