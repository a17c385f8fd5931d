/* SQLite itself makes the schema; the rows are put in its record format here. */
#include "store/writer.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#define HEADER_ROOM (sizeof(size_t) + 2 + sizeof((bl_writer *)0)->types)
#define NUMBERS_ROOM (8 * (size_t)(BL_MOST_COLUMNS + 2))

enum {
    TYPE_NULL = 0,
    TYPE_REAL = 7,
    TYPE_ZERO = 8,
    TYPE_BLOB = 12,
    TYPE_TEXT = 13
};

static int make_schema(bl_writer *writer, sqlite3 *db, const char *schema)
{
    char settings[160];
    sqlite3_snprintf(sizeof settings, settings,
                     "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; PRAGMA journal_mode = OFF; "
                     "PRAGMA synchronous = OFF",
                     BL_PAGE_SIZE);
    int code = sqlite3_exec(db, settings, NULL, NULL, NULL);
    code = code ? code : sqlite3_exec(db, schema, NULL, NULL, NULL);
    sqlite3_stmt *query = NULL;
    code = code ? code
                : sqlite3_prepare_v2(
                      db,
                      "SELECT name, rootpage, (SELECT count(*) FROM pragma_table_info(s.name)) "
                      "FROM sqlite_schema s WHERE type = 'table'",
                      -1, &query, NULL);
    while (!code && sqlite3_step(query) == SQLITE_ROW) {
        bl_stored_table table = {"", (uint32_t)sqlite3_column_int(query, 1),
                                 (size_t)sqlite3_column_int(query, 2) - 1};
        sqlite3_snprintf(sizeof table.name, table.name, "%s", sqlite3_column_text(query, 0));
        code = table.columns > BL_MOST_COLUMNS  ? SQLITE_TOOBIG
               : BL_PUSH(writer->tables, table) ? SQLITE_OK
                                                : SQLITE_NOMEM;
    }
    int last = sqlite3_finalize(query);
    return code ? code : last;
}

int bl_writer_open(bl_writer *writer, const char *path, const char *schema)
{
    sqlite3 *db = NULL;
    int code = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    code = code ? code : make_schema(writer, db, schema);
    int cause = sqlite3_system_errno(db);
    sqlite3_close(db);
    bl_pages *pages = &writer->pages;
    pages->file = -1;
    if (code)
        return pages->fault = code == SQLITE_NOMEM  ? ENOMEM
                              : code == SQLITE_FULL ? ENOSPC
                              : cause               ? cause
                                                    : EIO;
    if (!BL_RESERVE(writer->record, HEADER_ROOM + NUMBERS_ROOM))
        return pages->fault = ENOMEM;
    writer->record.count = HEADER_ROOM;
    if ((pages->file = open(path, O_WRONLY | O_CLOEXEC)) < 0)
        return pages->fault = errno;
    pages->page_count = (uint32_t)(lseek(pages->file, 0, SEEK_END) / BL_PAGE_SIZE);
    return 0;
}

static void end_row(bl_writer *writer)
{
    writer->types[writer->types_size++] = TYPE_ZERO + 1;
    size_t header = writer->types_size + (writer->types_size < 127 ? 1 : 2);
    unsigned char *start = writer->record.at + HEADER_ROOM - header;
    memcpy(start + bl_put_varint(start, header), writer->types, writer->types_size);
    size_t size = header + writer->record.count - HEADER_ROOM;
    if (writer->held) {
        memcpy(start - sizeof size, &size, sizeof size);
        bl_text_append(writer->held, (char *)start - sizeof size, sizeof size + size);
    } else if (!writer->pages.fault) {
        bl_pages_add(&writer->pages, start, size);
    }
    writer->record.count = HEADER_ROOM;
    writer->column = writer->types_size = 0;
}

/* The value is the low `size` bytes of `bits`. */
static void put_number(bl_writer *writer, unsigned char type, size_t size, uint64_t bits)
{
    uint64_t bytes = htobe64(bits << ((64 - 8 * size) % 64));
    memcpy(writer->record.at + writer->record.count, &bytes, sizeof bytes);
    writer->record.count += size;
    writer->types[writer->types_size++] = type;
    if (++writer->column == writer->table->columns)
        end_row(writer);
}

void bl_put_integer(bl_writer *writer, int64_t value)
{
    static const unsigned char types[] = {1, 2, 3, 4, 5, 5, 6, 6},
                               sizes[] = {1, 2, 3, 4, 6, 6, 8, 8};
    int extra_bytes = (63 - __builtin_clrsbll(value)) / 8;
    if (value == BL_UNKNOWN || value == 0 || value == 1)
        put_number(writer, value == BL_UNKNOWN ? TYPE_NULL : (unsigned char)(TYPE_ZERO + value), 0,
                   0);
    else
        put_number(writer, types[extra_bytes], sizes[extra_bytes], (uint64_t)value);
}

/* A whole number is stored as an integer, as SQLite does; a REAL column still reads as real. */
void bl_put_real(bl_writer *writer, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (!isfinite(value))
        bl_put_integer(writer, BL_UNKNOWN);
    else if (fabs(value) < 0x1p53 && value == (double)(int64_t)value)
        bl_put_integer(writer, (int64_t)value);
    else
        put_number(writer, TYPE_REAL, sizeof bits, bits);
}

static void put_bytes(bl_writer *writer, unsigned type, const void *bytes, size_t size)
{
    if (bytes && (size > INT32_MAX / 4 ||
                  !BL_RESERVE(writer->record, writer->record.count + size + NUMBERS_ROOM))) {
        writer->pages.fault = ENOMEM;
        bytes = NULL;
    }
    if (!bytes) {
        bl_put_integer(writer, BL_UNKNOWN);
        return;
    }
    memcpy(writer->record.at + writer->record.count, bytes, size);
    writer->record.count += size;
    writer->types_size += bl_put_varint(writer->types + writer->types_size, type + 2 * size);
    if (++writer->column == writer->table->columns)
        end_row(writer);
}

void bl_put_text(bl_writer *writer, const char *text)
{
    put_bytes(writer, TYPE_TEXT, text, text ? strlen(text) : 0);
}

void bl_put_blob(bl_writer *writer, const void *bytes, size_t size)
{
    put_bytes(writer, TYPE_BLOB, bytes, size);
}

static void end_table(bl_writer *writer)
{
    if (writer->column != 0) /* a row lacks values */
        writer->pages.fault = EINVAL;
    if (writer->table)
        bl_pages_end_table(&writer->pages, writer->table->root);
    writer->column = writer->types_size = 0;
    writer->record.count = HEADER_ROOM;
}

void bl_begin_table(bl_writer *writer, const char *table)
{
    end_table(writer);
    writer->table = writer->tables.at;
    while (writer->table < &BL_LAST(writer->tables) && strcmp(writer->table->name, table) != 0)
        writer->table++;
    if (strcmp(writer->table->name, table) != 0)
        writer->pages.fault = EINVAL;
}

static void store_held_rows(bl_writer *writer, const bl_writer *helper)
{
    bl_text *held = helper->held;
    if (!writer->pages.fault)
        writer->pages.fault = held->failed ? ENOMEM : helper->column ? EINVAL : helper->pages.fault;
    for (size_t at = 0, size = 0; at < held->count && !writer->pages.fault; at += size) {
        memcpy(&size, held->at + at, sizeof size);
        at += sizeof size;
        bl_pages_add(&writer->pages, (unsigned char *)held->at + at, size);
    }
    held->count = 0;
}

void bl_put_table(bl_writer *writer, const char *table, size_t parts, bl_part_rows *rows,
                  const void *context)
{
    bl_begin_table(writer, table);
    if (writer->threads < 2) {
        for (size_t part = 0; part < parts; part++)
            rows(writer, context, part);
        return;
    }
#pragma omp parallel num_threads(writer->threads)
    {
        bl_text held = {0};
        bl_writer helper = {.table = writer->table, .held = &held};
        held.failed = !BL_RESERVE(helper.record, HEADER_ROOM + NUMBERS_ROOM);
        helper.record.count = HEADER_ROOM;
#pragma omp for ordered schedule(dynamic)
        for (size_t part = 0; part < parts; part++) {
            if (!held.failed)
                rows(&helper, context, part);
#pragma omp ordered
            store_held_rows(writer, &helper);
        }
        free(helper.record.at);
        free(held.at);
    }
}

int bl_writer_close(bl_writer *writer)
{
    end_table(writer);
    int fault = bl_pages_finish(&writer->pages), file = writer->pages.file;
    if (!fault && fsync(file) != 0)
        fault = errno;
    if (file >= 0 && close(file) != 0 && !fault)
        fault = errno;
    free(writer->tables.at);
    free(writer->record.at);
    return fault;
}
