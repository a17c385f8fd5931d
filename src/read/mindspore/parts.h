/* Shared by the readers of MindSpore's files. */
#ifndef BL_READ_MINDSPORE_PARTS_H
#define BL_READ_MINDSPORE_PARTS_H

#include "base/index.h"
#include "read/logs/rows.h"

typedef enum {
    BL_MINDSPORE_STEP_TRACE,
    BL_MINDSPORE_CLUSTER,
    BL_MINDSPORE_TRANSFERS,
    BL_MINDSPORE_TIMELINE,
    BL_MINDSPORE_CORE_TYPES,
    BL_MINDSPORE_AI_CPU,
    BL_MINDSPORE_QUEUE,
    BL_MINDSPORE_COMPANION, /* repeats the others, or holds nothing that is analysed */
    BL_MINDSPORE_FOREIGN
} bl_mindspore_kind;

/* What a file's name says. */
typedef struct {
    bl_mindspore_kind kind;
    int32_t rank;          /* BL_NONE for a companion of the whole folder */
    int32_t stages, ranks; /* of a cluster file; else 0 */
    bool data_parallel;    /* likewise */
} bl_mindspore_name;

bl_mindspore_name bl_mindspore_name_of(const bl_file *file);

/* Adds a source for each rank of each folder. */
bl_status bl_mindspore_claim(bl_files *files, bl_sources *sources, bl_error *error);

/* The reading of one rank. */
typedef struct {
    bl_reading *reading;
    bl_rank *rank;
    const bl_file *files[BL_MINDSPORE_QUEUE]; /* by kind; NULL where there is none */
    bl_mindspore_name layout;                 /* the name of its cluster file, or zeroed */
    bl_index step_numbers;                    /* numbers rank->steps */
} bl_mindspore;

/* Each reads its files, if there are any, and relies on those before it. */
BL_MUST_CHECK bl_status bl_mindspore_read_steps(bl_mindspore *self);
BL_MUST_CHECK bl_status bl_mindspore_read_operators(bl_mindspore *self);
BL_MUST_CHECK bl_status bl_mindspore_read_cluster(bl_mindspore *self);
BL_MUST_CHECK bl_status bl_mindspore_read_transfers(bl_mindspore *self);

/* The reported times of a step, valid until the next call. Without a step trace, a new number adds
 * a step; with one, *times is NULL for a step that it lacks. */
BL_MUST_CHECK bl_status bl_mindspore_times(bl_mindspore *self, int32_t number, bl_times **times);

/* The step number in a cell. False for the mean's "-" too. */
bool bl_mindspore_step_number(bl_csv_row *row, int column, int32_t *number);

/* Whether the row is the mean of the steps. */
bool bl_mindspore_is_mean(const bl_csv_row *row, int column);

/* "Default/network/Conv2D-op12" and "stream_48_0_Conv2D-op12" are "Conv2D". NULL: no memory. */
bl_name bl_mindspore_operator_type(bl_names *names, const char *name);

/* Makes `call` a device call of this operator type. False: no memory. */
BL_MUST_CHECK bool bl_mindspore_name_call(bl_names *names, bl_name type, bl_call *call);

#endif
