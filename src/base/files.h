/* Whole files and folders. */
#ifndef BL_BASE_FILES_H
#define BL_BASE_FILES_H

#include <stdint.h>

#include "base/text.h"

/* Makes a folder and those above it. BL_FAILED unless it can then be written to. */
BL_MUST_CHECK bl_status bl_make_folder(const char *path, bl_error *error);

/* The CRC-32 of the file's bytes as stored, from `begin` up to `end`. */
BL_MUST_CHECK bl_status bl_checksum(const char *path, int64_t begin, int64_t end, uint32_t *sum,
                                    bl_error *error);

/* False where either does not exist. */
bool bl_is_same_file(const char *a, const char *b);

bool bl_is_empty_folder(const char *path);

/* The file appears whole or not at all. BL_NO_MEMORY for a text that has failed. */
BL_MUST_CHECK bl_status bl_write_file(const char *path, const bl_text *text, bl_error *error);

/* False too for a file that cannot be read. `start` has under 128 bytes. */
bool bl_file_begins_with(const char *path, const char *start);

#endif
