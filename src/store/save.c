#include "store/save.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "config.h"
#include "store/schema.h"

/* One name, under the folder's lock, so that the next run clears away what a killed one left. */
#define DRAFT_FILE ".results.db.partial"

static void create_tables(bl_writer *writer)
{
    bl_text sql = {0};
    bl_text_add(&sql,
                "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN;",
                BL_APPLICATION_ID, BL_FORMAT_VERSION);
    for (const bl_table *table = bl_tables; table->name; table++) {
        if (table->columns)
            bl_text_add(&sql, "CREATE TABLE %s (%s, run INT);", table->name, table->columns);
        else if (table->view)
            bl_text_add(&sql, "CREATE VIEW %s AS %s;", table->name, table->view);
    }
    bl_writer_execute(writer, sql.failed ? NULL : sql.at);
    free(sql.at);
}

static bl_status write_database(const bl_results *results, const char *draft, const char *path,
                                bl_error *error)
{
    bl_writer *writer = calloc(1, sizeof *writer);
    BL_NEED(writer);
    writer->run = 1;
    writer->code = sqlite3_open_v2(
        draft, &writer->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    create_tables(writer);
    bl_begin_table(writer, "runs");
    bl_put_text(writer, PACKAGE_VERSION);
    bl_save_summary(writer, results);
    bl_save_diagnosis(writer, results);
    bl_save_structure(writer, results);
    bl_save_metrics(writer, results);
    bl_save_records(writer, results);
    bl_writer_execute(writer, "COMMIT");
    int code = bl_writer_finish(writer), cause = sqlite3_system_errno(writer->db);
    sqlite3_close(writer->db);
    free(writer);
    if (code == SQLITE_OK || code == SQLITE_NOMEM)
        return code == SQLITE_OK ? BL_OK : BL_NO_MEMORY;
    return BL_FAIL(error, BL_FAILED, "%s: cannot be written: %s", path,
                   cause && code != SQLITE_FULL ? strerror(cause) : sqlite3_errstr(code));
}

static bl_status refuse_foreign_file(const char *path, bl_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return BL_OK;
    char header[72]; /* SQLite keeps the application id in its last four bytes */
    size_t length = fread(header, 1, sizeof header, file);
    fclose(file);
    if (length == 0 || (length == sizeof header && memcmp(header + 68, "BRLN", 4) == 0))
        return BL_OK;
    return BL_FAIL(error, BL_FAILED,
                   "%s: burstline did not write this file and will not replace it", path);
}

static bl_status publish(const char *draft, const char *path, bl_error *error)
{
    int file = open(draft, O_RDONLY | O_CLOEXEC);
    bool done = file >= 0 && fsync(file) == 0 && rename(draft, path) == 0;
    bl_status status =
        done ? BL_OK
             : BL_FAIL(error, BL_FAILED, "%s: cannot be written: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return status;
}

static bl_status save_locked(const bl_results *results, const char *draft, const char *path,
                             bl_error *error)
{
    BL_TRY(refuse_foreign_file(path, error));
    unlink(draft);
    bl_status status = write_database(results, draft, path, error);
    if (status == BL_OK)
        status = publish(draft, path, error);
    unlink(draft);
    return status;
}

bl_status bl_save_results(const bl_results *results, const char *folder, bl_error *error)
{
    BL_TRY(bl_make_folder(folder, error));
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* "./" keeps SQLite from taking a folder called "file:..." for a URI. */
    char *draft = bl_format("%s%s/" DRAFT_FILE, folder[0] == '/' ? "" : "./", folder);
    char *path = bl_format("%s/" BL_RESULTS_FILE, folder);
    bl_status status = BL_NO_MEMORY;
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        status =
            BL_FAIL(error, BL_FAILED, "%s: another burstline is writing to this folder", folder);
    else if (draft && path)
        status = save_locked(results, draft, path, error);
    if (lock >= 0)
        close(lock);
    free(draft);
    free(path);
    return status;
}
