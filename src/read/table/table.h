/* The rows of all span tables of a run, on their way from text to ranks. */
#ifndef BL_READ_TABLE_TABLE_H
#define BL_READ_TABLE_TABLE_H

#include "base/index.h"
#include "read/reader.h"

typedef enum {
    BL_ROW_WORK, /* becomes a burst; with BL_PHASE_INPUT it is the wait for a batch */
    BL_ROW_CALL,
    BL_ROW_STEP,
    BL_ROW_IDLE
} bl_row_role;

typedef struct {
    uint8_t role;  /* bl_row_role */
    uint8_t phase; /* bl_phase, for work */
    uint8_t call;  /* bl_call_kind, for calls */
} bl_row_meaning;

typedef struct {
    bl_ns begin, end;
    bl_name name;              /* never NULL */
    bl_name thread, group;     /* may be NULL */
    int64_t bytes, sequence;   /* or BL_UNKNOWN */
    uint32_t serial;           /* its place among the rows as they were read, and in `counters` */
    int32_t epoch, step, peer; /* or BL_NONE */
    bl_row_meaning meaning;
} bl_table_row;

/* The rows that one file has of one rank. */
typedef struct {
    BL_VECTOR(bl_table_row) rows;
    BL_VECTOR(bl_group) groups;
    const char *path;
    bl_name host;
    int32_t rank, stage, replica; /* or BL_NONE */
    bool stamped;                 /* false: the file has durations only, so each row begins at 0 */
    bool megatron, cut_short, incomplete;
} bl_track;

typedef struct {
    bl_reading *reading;
    BL_VECTOR(bl_track) tracks;
    bl_columns counters;
    uint32_t row_count;
} bl_span_table;

/* The stages of reading, in order. */

/* Adds the tracks of one file. */
BL_MUST_CHECK bl_status bl_table_read_file(bl_span_table *table, const bl_file *file);

/* Puts all rows on one time axis, with steps that are numbered through, and sorts each track by
 * time, a row before those that it encloses. */
BL_MUST_CHECK bl_status bl_table_place_rows(bl_span_table *table);

/* Gives calls their group, peer and sequence where the table implies them, and tracks their
 * groups. */
BL_MUST_CHECK bl_status bl_table_link_calls(bl_span_table *table);

/* Delivers a rank for each track, and frees its rows. */
BL_MUST_CHECK bl_status bl_table_deliver(bl_span_table *table);

/* What a row is, from the text of its cells; each may be "". The kind comes before the name. */
bl_row_meaning bl_row_meaning_of(const char *kind, const char *name, const char *phase);

extern const bl_trace_format bl_span_table_format;

#endif
