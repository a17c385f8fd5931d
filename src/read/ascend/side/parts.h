/* Shared by the readers of side files. */
#ifndef BL_READ_ASCEND_SIDE_PARTS_H
#define BL_READ_ASCEND_SIDE_PARTS_H

#include "base/index.h"
#include "read/logs/rows.h"

typedef struct {
    bl_reading *reading;
    const bl_file *const *files;
    size_t count;
    int32_t device;
    bl_rank *rank;
} bl_side;

typedef enum {
    BL_SIDE_INFO,
    BL_SIDE_START_INFO,
    BL_SIDE_END_INFO,
    BL_SIDE_SAMPLE,
    BL_SIDE_TORCH_INFO
} bl_side_json_kind;

/* A small JSON file as the text of its scalars, by paths such as "CPU.0.Name". Zeroed is empty. */
typedef struct {
    BL_VECTOR(bl_fact) members; /* in the file's order */
    bl_index by_path;
} bl_side_json;

/* Reads the best file of `kind`, as far as it is good. Free `json` after a failure too. */
BL_MUST_CHECK bl_status bl_side_json_read(const bl_side *side, bl_side_json_kind kind,
                                          bl_side_json *json);
void bl_side_json_free(bl_side_json *json);

/* The value at a path, or NULL. */
bl_name bl_side_json_get(const bl_side_json *json, const char *path);

/* Whether the file is called `kind` and then only numbers, a slice and `extension`. */
bool bl_side_is_named(const bl_file *file, const char *kind, const char *extension);

/* The files that hold this device's newest export of `kind`, in order of slice. */
BL_MUST_CHECK bl_status bl_side_choose(const bl_side *side, const char *kind, const char *extension,
                                       bl_file_list *chosen);

/* Whether the row's Device_id, in `column`, names a device other than this one. */
bool bl_side_is_foreign(const bl_side *side, bl_csv_row *row, int column);

/* "Read(MB/s)" is "Read" in "MB/s"; without a unit, *unit stays. False: no memory. */
BL_MUST_CHECK bool bl_side_split_unit(bl_names *names, const char *label, bl_name *name,
                                      bl_name *unit);

/* Each adds a fact, unless its value is NULL or empty or the rank has the key already. */
BL_MUST_CHECK bl_status bl_side_platform_fact(const bl_side *side, const char *key,
                                              const char *value);
BL_MUST_CHECK bl_status bl_side_collection_fact(const bl_side *side, const char *key,
                                                const char *value);

BL_MUST_CHECK bl_status bl_side_read_platform(const bl_side *side, const bl_side_json *torch_info);
BL_MUST_CHECK bl_status bl_side_read_switches(const bl_side *side, const bl_side_json *torch_info);
BL_MUST_CHECK bl_status bl_side_read_system(const bl_side *side);
BL_MUST_CHECK bl_status bl_side_read_queues(const bl_side *side);

bool bl_side_is_json_file(const bl_file *file);
bool bl_side_is_system_file(const bl_file *file);
bool bl_side_is_queue_file(const bl_file *file);

#endif
