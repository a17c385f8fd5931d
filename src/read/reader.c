#include "read/reader.h"

#include <string.h>

bl_status bl_source_start(bl_sources *sources, bl_file *file)
{
    BL_NEED(BL_PUSH(*sources, (bl_source){0}));
    return bl_source_add(&BL_LAST(*sources), file);
}

bl_status bl_source_add(bl_source *source, bl_file *file)
{
    BL_NEED(BL_PUSH(source->files, file));
    file->claimed = true;
    return BL_OK;
}

static int path_against_file(const void *path, const void *file)
{
    return strcmp(path, ((const bl_file *)file)->path);
}

bl_file *bl_files_find(bl_files *files, const char *path)
{
    if (files->count == 0)
        return NULL;
    return bsearch(path, files->at, files->count, sizeof *files->at, path_against_file);
}

bl_status bl_deliver(bl_reading *reading, bl_rank *rank)
{
    if (!BL_PUSH(reading->ranks, rank)) {
        bl_rank_free(rank);
        return BL_NO_MEMORY;
    }
    if (!rank->origin)
        BL_NEED(rank->origin = bl_intern_text(reading->names, reading->source->files.at[0]->path));
    if (rank->id < BL_NONE || rank->id >= BL_RANK_LIMIT)
        return BL_FAIL(reading->error, BL_BAD_INPUT, "%s: rank %d is outside 0 to %d", rank->origin,
                       rank->id, BL_RANK_LIMIT - 1);
    return reading->hook ? reading->hook(reading->hook_context, reading, rank) : BL_OK;
}

static bl_status add_notice(bl_reading *reading, bool is_warning, const char *format,
                            va_list arguments)
{
    bl_error line;
    bl_error_vset(&line, format, arguments);
    if (is_warning && reading->options->strict)
        return BL_FAIL(reading->error, BL_BAD_INPUT, "%s", line.message);
    bl_name text = bl_intern_text(reading->names, line.message);
    BL_NEED(text && BL_PUSH(reading->notices, (bl_notice){is_warning, text}));
    return BL_OK;
}

bl_status bl_warn(bl_reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bl_status status = add_notice(reading, true, format, arguments);
    va_end(arguments);
    return status;
}

bl_status bl_note(bl_reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bl_status status = add_notice(reading, false, format, arguments);
    va_end(arguments);
    return status;
}
