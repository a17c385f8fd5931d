#include "store/save.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "config.h"
#include "store/replace.h"
#include "store/schema.h"

static void add_schema(bl_text *sql, const bl_extra_columns *extras)
{
    bl_text_add(sql, "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN;",
                BL_APPLICATION_ID, BL_FORMAT_VERSION);
    bl_add_structure_schema(sql, extras);
    for (const bl_table *table = bl_tables; table->name; table++) {
        if (table->columns)
            bl_text_add(sql, "CREATE TABLE %s (%s, run INT);", table->name, table->columns);
        else if (table->view)
            bl_text_add(sql, "CREATE VIEW %s AS %s;", table->name, table->view);
    }
    bl_text_add(sql, "COMMIT");
}

static int write_rows(const bl_results *results, const bl_extra_columns *extras, const char *draft,
                      const char *schema)
{
    bl_writer writer = {.threads = results->run.threads};
    if (bl_writer_open(&writer, draft, schema) == 0) {
        bl_begin_table(&writer, "runs");
        for (size_t i = 0; i < writer.table->columns; i++) /* the rest is for experiments */
            bl_put_text(&writer, i == 0 ? PACKAGE_VERSION : NULL);
        bl_save_summary(&writer, results);
        bl_save_diagnosis(&writer, results);
        bl_save_structure(&writer, results, extras);
        bl_save_metrics(&writer, results);
        bl_save_records(&writer, results);
    }
    return bl_writer_close(&writer);
}

static bl_status write_database(void *context, const char *draft, const char *path, bl_error *error)
{
    const bl_results *results = context;
    bl_extra_columns extras = {0};
    bl_text schema = {0};
    schema.failed = bl_choose_extra_columns(results, &extras) != BL_OK;
    add_schema(&schema, &extras);
    int fault = schema.failed ? ENOMEM : write_rows(results, &extras, draft, schema.at);
    free(schema.at);
    free(extras.at);
    BL_NEED(!bl_names_failed(results->run.names));
    if (fault == 0 || fault == ENOMEM)
        return fault ? BL_NO_MEMORY : BL_OK;
    return BL_FAIL(error, BL_FAILED, "%s: cannot be written: %s", path, strerror(fault));
}

bl_status bl_save_results(const bl_results *results, const char *folder, bl_error *error)
{
    return bl_replace_database(folder, write_database, (void *)results, error);
}
