#include "base/embedded.h"

#include <string.h>

const char *bl_embedded(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    for (const bl_embedded_file *file = bl_embedded_files; file->name; file++)
        if (strncmp(file->name, name, length) == 0 && strcmp(file->name + length, suffix) == 0)
            return file->text;
    return NULL;
}
