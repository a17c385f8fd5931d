/* Puts a new results.db in place, whole or not at all. */
#ifndef BL_STORE_REPLACE_H
#define BL_STORE_REPLACE_H

#include "base/error.h"

/* Writes a database to `draft`, which does not exist, and syncs it. Messages name `path`. */
typedef bl_status bl_database_maker(void *context, const char *draft, const char *path,
                                    bl_error *error);

/* Makes the folder if need be. Replaces only an earlier database of burstline's, and fails while
 * another process is writing there. */
BL_MUST_CHECK bl_status bl_replace_database(const char *folder, bl_database_maker *make,
                                            void *context, bl_error *error);

#endif
