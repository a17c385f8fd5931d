/* All ranks on one timeline, for other viewers. Clock offsets are taken off and time starts at 0.
 * Both honour the rank and iteration of store->selection. A path that ends in .gz is compressed. */
#ifndef BL_REPORT_EXPORT_EXPORT_H
#define BL_REPORT_EXPORT_EXPORT_H

#include "store/store.h"

/* A .prv, with its .pcf and .row. */
BL_MUST_CHECK bl_status bl_export_paraver(bl_store *store, const char *path);

/* Chrome-trace JSON. */
BL_MUST_CHECK bl_status bl_export_perfetto(bl_store *store, const char *path);

/* A part of both: makes the temporary tables of export.sql. BL_BAD_INPUT when they have no slices,
 * and BL_BAD_USAGE when `path` is the database or one of its inputs. */
BL_MUST_CHECK bl_status bl_gather_slices(bl_store *store, const char *path);

#endif
