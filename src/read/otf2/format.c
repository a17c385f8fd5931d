/* Which files make an OTF2 archive. This much needs no OTF2 library. */
#include "config.h"

#include <string.h>

#include "base/text.h"
#include "read/otf2/otf2.h"

/* A chunk mark, the byte order, and the format's name. */
static bool is_anchor(const bl_file *file)
{
    return file->head_length > 7 && file->head[0] == 3 && memcmp(file->head + 2, "OTF2", 5) == 0;
}

/* NAME.otf2 goes with NAME.def, NAME.marker and the files in the folder NAME. */
static bool belongs(const char *path, const char *anchor)
{
    size_t stem = strlen(anchor) - (bl_ends_with(anchor, ".otf2") ? strlen(".otf2") : 0);
    if (strncmp(path, anchor, stem) != 0)
        return false;
    const char *rest = path + stem;
    return strcmp(rest, ".def") == 0 || strcmp(rest, ".marker") == 0 ||
           (*rest == '/' && (bl_ends_with(rest, ".evt") || bl_ends_with(rest, ".def")));
}

static bl_status claim(bl_files *files, bl_sources *sources, bl_error *error)
{
    (void)error;
    BL_EACH(bl_file, anchor, *files) {
        if (anchor->claimed || !is_anchor(anchor))
            continue;
        BL_TRY(bl_source_start(sources, anchor));
        BL_EACH(bl_file, file, *files)
            if (!file->claimed && belongs(file->path, anchor->path))
                BL_TRY(bl_source_add(&BL_LAST(*sources), file));
    }
    return BL_OK;
}

static bl_status read_source(bl_reading *reading)
{
#ifdef HAVE_OTF2
    return bl_otf2_read_archive(reading);
#else
    return BL_FAIL(reading->error, BL_BAD_INPUT,
                   "%s: is an OTF2 archive, but this burstline was built without the OTF2 library; "
                   "install it (Debian: libopen-trace-format2-dev) and build again",
                   reading->source->files.at[0]->path);
#endif
}

const bl_trace_format bl_otf2_format = {
    .name = "otf2", .whole_run = true, .claim = claim, .read = read_source};
