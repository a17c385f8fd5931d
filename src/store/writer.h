/* Writes the rows of a new database, one table after another and each table once. The first failure
 * sticks, and bl_writer_close reports it. */
#ifndef BL_STORE_WRITER_H
#define BL_STORE_WRITER_H

#include <math.h>

#include "base/text.h"
#include "model/events.h"
#include "store/pages.h"

#define BL_MOST_COLUMNS 300

typedef struct {
    char name[32];
    uint32_t root;
    size_t columns; /* without `run` */
} bl_stored_table;

typedef struct {
    bl_pages pages;
    int threads; /* for bl_put_table; 0 is 1 */
    BL_VECTOR(bl_stored_table) tables;
    const bl_stored_table *table; /* at hand, or NULL */
    /* The row at hand. Its values follow room for the longest header. */
    size_t column, types_size;
    unsigned char types[5 * (BL_MOST_COLUMNS + 1)];
    BL_VECTOR(unsigned char) record;
    bl_text *held; /* where rows wait for their turn, each after its size; NULL: they go to pages */
} bl_writer;

/* Makes a database with the tables of `schema`, each of which ends with the column `run`. The
 * writer is zeroed. Returns 0 or an errno; close it after a failure too. */
int bl_writer_open(bl_writer *writer, const char *path, const char *schema);

/* Values now go to this table, in the order of its columns. `run` is filled in with 1. */
void bl_begin_table(bl_writer *writer, const char *table);

/* Writes a whole table. Its parts are put side by side, and stored in order. */
typedef void bl_part_rows(bl_writer *writer, const void *context, size_t part);
void bl_put_table(bl_writer *writer, const char *table, size_t parts, bl_part_rows *rows,
                  const void *context);

/* Returns 0 or an errno. */
int bl_writer_close(bl_writer *writer);

/* Each of these writes NULL for its type's unknown. */
void bl_put_integer(bl_writer *writer, int64_t value);
void bl_put_real(bl_writer *writer, double value);
void bl_put_text(bl_writer *writer, const char *text);
void bl_put_blob(bl_writer *writer, const void *bytes, size_t size);

static inline void bl_put_count(bl_writer *writer, size_t value)
{
    bl_put_integer(writer, (int64_t)value);
}

static inline void bl_put_number(bl_writer *writer, int32_t value)
{
    bl_put_integer(writer, value == BL_NONE ? BL_UNKNOWN : value);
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

#endif
