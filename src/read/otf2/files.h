/* Whether the files of an OTF2 archive are whole. The library does not notice a file that is cut
 * short: it goes on into whatever its buffer held before. */
#ifndef BL_READ_OTF2_FILES_H
#define BL_READ_OTF2_FILES_H

#include "read/reader.h"

typedef enum {
    BL_OTF2_WHOLE,
    BL_OTF2_CUT,
    BL_OTF2_MISSING /* or unreadable */
} bl_otf2_file_state;

/* For a file of definitions or events. */
bl_otf2_file_state bl_otf2_check_file(const char *path);

/* False where the anchor breaks off before its properties or claims more of them than it has room
 * for, which the library would take minutes to find out. */
bool bl_otf2_check_anchor(const bl_file *anchor);

/* How many events the whole chunks of a cut file hold. */
uint64_t bl_otf2_safe_events(const char *path, uint64_t chunk_size);

#endif
