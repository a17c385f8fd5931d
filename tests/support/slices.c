#include "tests/support/slices.h"

#include <string.h>

#include "base/text.h"

const char *write_json(const char *folder, const char *name, const char *text)
{
    char *json = strdup(text);
    assert_non_null(json);
    for (char *quote = json; quote && (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = write_text(folder, name, json);
    free(json);
    return path;
}

bl_run read_json(const char *text)
{
    return must_read(write_json(scratch_folder(), "t.json", text));
}

void assert_bursts(const bl_rank *rank, const char *expected)
{
    bl_text listing = {0};
    bl_text_append(&listing, "", 0);
    BL_EACH(const bl_burst, burst, rank->bursts)
        bl_text_add(&listing, "%s%s %g%s%s", listing.count ? ", " : "", bl_phase_name(burst->phase),
                    (double)burst->busy / 1e3, burst->flags & BL_BURST_AT_COLLECTIVE ? "!" : "",
                    burst->flags & BL_BURST_COUNTED_OUT ? "?" : "");
    assert_string_equal(listing.at, expected);
    free(listing.at);
}
