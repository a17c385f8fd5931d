/* What the columns of a span table mean, found by their names. */
#ifndef BL_READ_TABLE_HEADER_H
#define BL_READ_TABLE_HEADER_H

#include <stdbool.h>
#include <stddef.h>

#define BL_TABLE_COLUMN_LIMIT 256
#define BL_NO_UNIT (-1)

typedef enum {
    BL_FIELD_BEGIN, /* the three times come first */
    BL_FIELD_END,
    BL_FIELD_DURATION,
    BL_FIELD_RANK,
    BL_FIELD_THREAD,
    BL_FIELD_HOST,
    BL_FIELD_STAGE,
    BL_FIELD_REPLICA, /* the data-parallel rank */
    BL_FIELD_EPOCH,
    BL_FIELD_STEP,
    BL_FIELD_NAME,
    BL_FIELD_KIND,
    BL_FIELD_PHASE,
    BL_FIELD_GROUP,
    BL_FIELD_PEER,
    BL_FIELD_BYTES,
    BL_FIELD_SEQUENCE,
    BL_FIELD_COUNT
} bl_table_field;

typedef struct {
    int column[BL_FIELD_COUNT];            /* -1: the table lacks it */
    int scale[BL_FIELD_DURATION + 1];      /* BL_NS to BL_S, or BL_NO_UNIT */
    bool may_count[BL_TABLE_COLUMN_LIMIT]; /* the column is no field and no label of a row */
    int repeated;                          /* a column whose name an earlier one has, or -1 */
    size_t width;
    bool megatron; /* the columns of ByteDance's pipeline traces */
} bl_table_header;

/* False when the cells are not the header of a span table. */
bool bl_parse_table_header(char *const *cells, size_t count, bl_table_header *header);

/* The same for the first line of `text` that is one. */
bool bl_find_table_header(const char *text, bl_table_header *header);

#endif
