/* Paths in an experiment file. */
#ifndef BL_EXPERIMENT_PATHS_H
#define BL_EXPERIMENT_PATHS_H

#include "base/names.h"
#include "base/vector.h"

typedef BL_VECTOR(bl_name) bl_paths;

/* Expands $NAME, ${NAME} and ${NAME:-default}, puts the folder of the file `origin` before a
 * relative path, and appends what the wildcards match, in counting order. A path that matches
 * nothing is appended as it is. BL_BAD_USAGE for a variable that is not set. */
BL_MUST_CHECK bl_status bl_expand_path(bl_names *names, const char *origin, const char *pattern,
                                       bl_paths *paths, bl_error *error);

#endif
