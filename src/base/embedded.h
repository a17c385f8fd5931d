/* Text files that the build puts into the library: figure scripts and the report's page. */
#ifndef BL_BASE_EMBEDDED_H
#define BL_BASE_EMBEDDED_H

typedef struct {
    const char *name; /* without its folder */
    const char *text;
} bl_embedded_file;

/* In the order of the build's list, up to one without a name. */
extern const bl_embedded_file bl_embedded_files[];

/* The text of the file `name` + `suffix`, or NULL. */
const char *bl_embedded(const char *name, const char *suffix);

#endif
