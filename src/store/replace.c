#include "store/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/unfinished.h"
#include "store/schema.h"

/* One name, under the folder's lock, so that the next run clears away what a killed one left. */
#define DRAFT_FILE ".results.db.partial"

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

static bl_status replace(bl_database_maker *make, void *context, const char *draft,
                         const char *path, bl_error *error)
{
    BL_TRY(refuse_foreign_file(path, error));
    unlink(draft);
    bl_note_unfinished(draft);
    bl_status status = make(context, draft, path, error);
    if (status == BL_OK && rename(draft, path) != 0)
        status = BL_FAIL(error, BL_FAILED, "%s: cannot be written: %s", path, strerror(errno));
    unlink(draft);
    bl_forget_unfinished(draft);
    return status;
}

bl_status bl_replace_database(const char *folder, bl_database_maker *make, void *context,
                              bl_error *error)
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
        status = replace(make, context, draft, path, error);
    if (lock >= 0)
        close(lock);
    free(draft);
    free(path);
    return status;
}
