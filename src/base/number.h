/* Numbers from text. Each parser takes the whole text or returns false and stores nothing. */
#ifndef BL_BASE_NUMBER_H
#define BL_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Nanoseconds: a stamp on some rank's clock, or a duration. */
typedef int64_t bl_ns;

/* An unknown time or count. */
#define BL_UNKNOWN INT64_MIN

/* Readers keep stamps and durations within this (the year 2116), so a sum of two fits. */
#define BL_TIME_LIMIT (INT64_MAX / 2)

/* Powers of ten from a unit to nanoseconds. */
enum {
    BL_NS = 0,
    BL_US = 3,
    BL_MS = 6,
    BL_S = 9
};

/* A decimal number (sign, fraction and exponent allowed) times 10^scale, rounded to the nearest
 * integer without passing through a double. False beyond BL_TIME_LIMIT. */
bool bl_parse_scaled(const char *text, size_t length, int scale, int64_t *value);

/* A whole number, also when spelt "3.0" or "3e8". */
bool bl_parse_integer(const char *text, int64_t *value);

/* A finite decimal number. */
bool bl_parse_real(const char *text, double *value);

/* The scale of "ns", "us", "µs", "ms", "s" and their longer spellings, in any case. */
bool bl_parse_time_unit(const char *text, int *scale);

/* A duration of 0 or more, such as "10us" or "1.5 ms"; a bare number has `default_scale`. */
bool bl_parse_duration(const char *text, int default_scale, bl_ns *value);

#endif
