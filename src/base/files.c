#include "base/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bl_status bl_make_folder(const char *path, bl_error *error)
{
    char *part = strdup(path);
    BL_NEED(part);
    for (char *slash = part; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(part, 0777); /* a failure shows below */
        *slash = '/';
    }
    free(part);
    struct stat facts;
    if ((mkdir(path, 0777) != 0 && errno != EEXIST) || stat(path, &facts) != 0)
        return BL_FAIL(error, BL_FAILED, "%s: cannot make this folder: %s", path, strerror(errno));
    if (!S_ISDIR(facts.st_mode))
        return BL_FAIL(error, BL_FAILED, "%s: is a file, where a folder is needed", path);
    if (access(path, W_OK | X_OK) != 0)
        return BL_FAIL(error, BL_FAILED, "%s: cannot be written to: %s", path, strerror(errno));
    return BL_OK;
}
