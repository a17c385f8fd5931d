/* Appends rows to the tables of a database, many to a statement. The first failure sticks, later
 * calls do nothing, and bl_writer_finish reports it. */
#ifndef BL_STORE_WRITER_H
#define BL_STORE_WRITER_H

#include <math.h>
#include <sqlite3.h>

#include "model/events.h"

typedef struct {
    int type; /* SQLITE_INTEGER... */
    int size; /* of a blob */
    union {
        int64_t integer;
        double real;
        const void *bytes;
    };
} bl_value;

#define BL_WRITER_VALUES 2048

/* Zero all but `db` and `run`. */
typedef struct {
    sqlite3 *db;
    int64_t run;
    int code; /* SQLite's */
    const char *table;
    sqlite3_stmt *full; /* inserts `capacity` values */
    size_t columns, capacity, count;
    bl_value values[BL_WRITER_VALUES];
} bl_writer;

void bl_writer_execute(bl_writer *writer, const char *sql);

/* Values now go to this table, in the order of its columns, without `run`. */
void bl_begin_table(bl_writer *writer, const char *table);

/* Returns SQLite's code. */
int bl_writer_finish(bl_writer *writer);

void bl_writer_flush(bl_writer *writer);

/* Texts and blobs must stay until the next bl_writer_flush or bl_begin_table. */
static inline void bl_put(bl_writer *writer, bl_value value)
{
    writer->values[writer->count++] = value;
    if (writer->count >= writer->capacity)
        bl_writer_flush(writer);
}

/* Each of these writes NULL for its type's unknown. */

static inline void bl_put_integer(bl_writer *writer, int64_t value)
{
    bl_put(writer, (bl_value){.type = value == BL_UNKNOWN ? SQLITE_NULL : SQLITE_INTEGER,
                              .integer = value});
}

static inline void bl_put_count(bl_writer *writer, size_t value)
{
    bl_put_integer(writer, (int64_t)value);
}

static inline void bl_put_number(bl_writer *writer, int32_t value)
{
    bl_put_integer(writer, value == BL_NONE ? BL_UNKNOWN : value);
}

static inline void bl_put_real(bl_writer *writer, double value)
{
    bl_put(writer, (bl_value){.type = isfinite(value) ? SQLITE_FLOAT : SQLITE_NULL, .real = value});
}

static inline void bl_put_us(bl_writer *writer, bl_ns time)
{
    bl_put_real(writer, time == BL_UNKNOWN ? NAN : (double)time / 1e3);
}

/* An estimate in nanoseconds, as microseconds. */
static inline void bl_put_estimate(bl_writer *writer, double time)
{
    bl_put_real(writer, round(time) / 1e3);
}

static inline void bl_put_text(bl_writer *writer, const char *text)
{
    bl_put(writer, (bl_value){.type = text ? SQLITE_TEXT : SQLITE_NULL, .bytes = text});
}

#endif
