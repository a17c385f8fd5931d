/* What an Ascend capture holds beside its tasks: the platform, the collection options, system
 * metrics and data queues. docs/formats/ascend-side-files.md lists the files. */
#ifndef BL_READ_ASCEND_SIDE_H
#define BL_READ_ASCEND_SIDE_H

#include "read/reader.h"

/* Whether the file's name is one that bl_ascend_read_side_files reads. */
bool bl_ascend_is_side_file(const bl_file *file);

/* Call it once for each rank with all of the capture's files that concern it, side files or not:
 * their sizes add up to the result size. Rows and files of devices other than `device` are
 * skipped, unless that is BL_NONE. A host or a fact that the rank already has is kept. A damaged
 * file is a warning. */
BL_MUST_CHECK bl_status bl_ascend_read_side_files(bl_reading *reading, const bl_file *const *files,
                                                  size_t count, int32_t device, bl_rank *rank);

#endif
