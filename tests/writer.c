/* The page writer, against SQLite's own reader and integrity check. */
#include "store/writer.h"

#include <sqlite3.h>
#include <string.h>

#include "tests/support/support.h"

static char filler[70000];

typedef struct {
    int64_t integer;
    double real;
    size_t length;
} row;

/* Integers of every width, and texts around each size at which a record overflows its page. */
static row next_row(uint64_t *random, size_t longest)
{
    uint64_t bits = random_next(random), width = random_next(random) % 64;
    size_t length = random_next(random) % (longest + 1);
    if (longest > BL_PAGE_SIZE && width % 2)
        length = length / BL_PAGE_SIZE * (BL_PAGE_SIZE - 4) + BL_PAGE_SIZE - 80 + length % 100;
    return (row){(int64_t)bits >> width, width % 3 ? random_normal(random) : (double)width - 9,
                 BL_MIN(length, longest)};
}

static void check(size_t rows, size_t longest)
{
    const char *path = write_text(scratch_folder(), "t.db", "");
    bl_writer writer = {0};
    assert_int_equal(bl_writer_open(&writer, path,
                                    "CREATE TABLE unused (a, run INT); CREATE TABLE t (i INT, r "
                                    "REAL, n INT, s TEXT, run INT)"),
                     0);
    bl_begin_table(&writer, "t");
    memset(filler, 'x', sizeof filler - 1);
    uint64_t random = rows;
    for (size_t i = 0; i < rows; i++) {
        row own = next_row(&random, longest);
        bl_put_integer(&writer, own.integer);
        bl_put_real(&writer, own.real);
        bl_put_number(&writer, BL_NONE);
        bl_put_text(&writer, filler + sizeof filler - 1 - own.length);
    }
    assert_int_equal(bl_writer_close(&writer), 0);

    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "INSERT INTO t (run) VALUES (2)", NULL, NULL, NULL),
                     SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, "PRAGMA integrity_check", -1, &query, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    assert_string_equal((const char *)sqlite3_column_text(query, 0), "ok");
    sqlite3_finalize(query);
    assert_int_equal(
        sqlite3_prepare_v2(
            db, "SELECT i, r, length(s), n IS NULL AND typeof(r) = 'real' FROM t WHERE run = 1", -1,
            &query, NULL),
        SQLITE_OK);
    random = rows;
    for (size_t i = 0; i < rows; i++) {
        row own = next_row(&random, longest);
        assert_int_equal(sqlite3_step(query), SQLITE_ROW);
        assert_true(sqlite3_column_int64(query, 0) == own.integer &&
                    sqlite3_column_double(query, 1) == own.real);
        assert_true((size_t)sqlite3_column_int64(query, 2) == own.length &&
                    sqlite3_column_int(query, 3));
    }
    assert_int_equal(sqlite3_step(query), SQLITE_DONE);
    sqlite3_finalize(query);
    sqlite3_close(db);
}

static void tables_of_every_depth(void **state)
{
    (void)state;
    for (size_t rows = 0; rows < 100000; rows = 3 * rows + 1)
        check(rows, 20);
    check(9000, 8000);
}

static void records_that_overflow(void **state)
{
    (void)state;
    check(1500, sizeof filler - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tables_of_every_depth),
                                       cmocka_unit_test(records_that_overflow)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
