#include "store/writer.h"

#include "base/vector.h"

enum {
    ROWS_AT_ONCE = 64
};

static void keep(bl_writer *writer, int code)
{
    if (writer->code == SQLITE_OK && code != SQLITE_DONE)
        writer->code = code;
}

static sqlite3_stmt *prepare(bl_writer *writer, char *sql)
{
    sqlite3_stmt *statement = NULL;
    keep(writer, sql ? sqlite3_prepare_v2(writer->db, sql, -1, &statement, NULL) : SQLITE_NOMEM);
    sqlite3_free(sql);
    return statement;
}

static sqlite3_stmt *prepare_insert(bl_writer *writer, size_t rows)
{
    sqlite3_str *sql = sqlite3_str_new(writer->db);
    sqlite3_str_appendf(sql, "INSERT INTO \"%w\" VALUES ", writer->table);
    for (size_t row = 0; row < rows; row++) {
        sqlite3_str_appendall(sql, row ? ",(" : "(");
        for (size_t column = 0; column < writer->columns; column++)
            sqlite3_str_appendall(sql, "?,");
        sqlite3_str_appendf(sql, "%lld)", (long long)writer->run);
    }
    return prepare(writer, sqlite3_str_finish(sql));
}

static int bind(sqlite3_stmt *statement, int place, const bl_value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, place, value->bytes, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob(statement, place, value->bytes, value->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

void bl_writer_flush(bl_writer *writer)
{
    size_t count = writer->count;
    writer->count = 0;
    if (count == 0 || writer->code != SQLITE_OK)
        return;
    if (count % writer->columns != 0) {
        writer->code = SQLITE_MISUSE;
        return;
    }
    bool is_full = count == writer->capacity;
    if (is_full && !writer->full)
        writer->full = prepare_insert(writer, count / writer->columns);
    sqlite3_stmt *statement =
        is_full ? writer->full : prepare_insert(writer, count / writer->columns);
    for (size_t i = 0; i < count && writer->code == SQLITE_OK; i++)
        writer->code = bind(statement, (int)i + 1, &writer->values[i]);
    if (writer->code == SQLITE_OK)
        keep(writer, sqlite3_step(statement));
    keep(writer, is_full ? sqlite3_reset(statement) : sqlite3_finalize(statement));
}

int bl_writer_finish(bl_writer *writer)
{
    bl_writer_flush(writer);
    sqlite3_finalize(writer->full);
    writer->full = NULL;
    return writer->code;
}

void bl_writer_execute(bl_writer *writer, const char *sql)
{
    if (bl_writer_finish(writer) == SQLITE_OK)
        keep(writer, sql ? sqlite3_exec(writer->db, sql, NULL, NULL, NULL) : SQLITE_NOMEM);
}

void bl_begin_table(bl_writer *writer, const char *table)
{
    if (bl_writer_finish(writer) != SQLITE_OK)
        return;
    sqlite3_stmt *probe = prepare(writer, sqlite3_mprintf("SELECT * FROM \"%w\"", table));
    writer->table = table;
    writer->columns = probe ? (size_t)sqlite3_column_count(probe) - 1 : 1;
    writer->capacity = writer->columns * BL_MIN(ROWS_AT_ONCE, BL_WRITER_VALUES / writer->columns);
    sqlite3_finalize(probe);
}
