/* Each of the three files is a view of paraver.sql. */
#include <string.h>

#include "base/draft.h"
#include "base/embedded.h"
#include "base/vector.h"
#include "report/escape.h"
#include "report/export/export.h"

static bl_status write_view(bl_store *store, const char *view, const char *path, bl_draft *draft)
{
    BL_NEED(path);
    BL_TRY(bl_draft_start(draft, path, store->error));
    bl_text line = {0};
    sqlite3_stmt *query = bl_query(store, "SELECT line FROM \"%w\"", view);
    while (bl_next_row(store, &query) && !line.failed) {
        line.count = 0;
        bl_escape_plain(&line, bl_cell_text(query, 0));
        bl_draft_line(draft, line.failed ? "" : line.at);
    }
    free(line.at);
    BL_NEED(!line.failed);
    BL_TRY(store->status);
    return bl_draft_finish(draft, store->error);
}

bl_status bl_export_paraver(bl_store *store, const char *path)
{
    static const char *const views[] = {"prv", "pcf", "row"};
    size_t suffix = bl_ends_with(path, ".prv.gz") ? strlen(".prv.gz")
                    : bl_ends_with(path, ".prv")  ? strlen(".prv")
                                                  : 0;
    if (suffix == 0)
        return BL_FAIL(store->error, BL_BAD_USAGE,
                       "Paraver needs a name that ends in .prv or .prv.gz, not '%s'", path);
    BL_TRY(bl_gather_slices(store, path));
    bl_execute_script(store, bl_embedded("paraver", ".sql"));
    bl_draft drafts[BL_COUNT_OF(views)] = {{0}};
    bl_status status = BL_OK;
    for (size_t i = 0; i < BL_COUNT_OF(views) && status == BL_OK; i++) {
        char *beside = bl_format("%.*s.%s", (int)(strlen(path) - suffix), path, views[i]);
        status = write_view(store, views[i], i == 0 ? path : beside, &drafts[i]);
        free(beside);
    }
    for (size_t i = 0; i < BL_COUNT_OF(views); i++)
        status = bl_draft_close(&drafts[i], status, store->error);
    return status;
}
