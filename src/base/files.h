/* Folders for output. */
#ifndef BL_BASE_FILES_H
#define BL_BASE_FILES_H

#include "base/error.h"

/* Makes a folder and those above it. BL_FAILED unless it can then be written to. */
BL_MUST_CHECK bl_status bl_make_folder(const char *path, bl_error *error);

#endif
