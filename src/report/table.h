/* The rows of a query, for people or for programs. */
#ifndef BL_REPORT_TABLE_H
#define BL_REPORT_TABLE_H

#include "store/store.h"

typedef enum {
    BL_AS_TEXT,
    BL_AS_CSV,
    BL_AS_JSON,
    BL_AS_MARKDOWN,
    BL_AS_LATEX
} bl_table_format;

/* The names of the formats in that order, up to a NULL. */
extern const char *const bl_table_formats[];

/* Takes the next piece of some output. */
typedef struct {
    void (*write)(void *context, const char *bytes, size_t length);
    void *context;
} bl_sink;

/* Finalises the query. CSV and JSON keep every digit; the others round for reading. */
BL_MUST_CHECK bl_status bl_write_table(bl_store *store, sqlite3_stmt *query, bl_table_format format,
                                       bl_sink sink);

/* Appends one cell as JSON. */
void bl_add_json_cell(bl_text *out, sqlite3_stmt *query, int column);

#endif
