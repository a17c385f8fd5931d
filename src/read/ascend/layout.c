#include "read/ascend/layout.h"

#include <string.h>

#include "base/text.h"
#include "read/ascend/side/parts.h"

static const struct {
    const char *stem, *extension;
    const char *column; /* that no other table has, by which a renamed file is known */
} kinds[] = {
    [BL_ASCEND_KERNEL_DETAILS] = {"kernel_details", ".csv", "Accelerator Core"},
    [BL_ASCEND_OP_SUMMARY] = {"op_summary", ".csv", "Task Wait Time"},
    [BL_ASCEND_TASK_TABLE] = {"task_time", ".csv", "task_stop(us)"},
    [BL_ASCEND_OP_STATISTIC] = {"op_statistic", ".csv", NULL},
    [BL_ASCEND_STEP_TRACE_TABLE] = {"step_trace", ".csv", "Data Aug Bound(us)"},
    [BL_ASCEND_STEP_TIMES] = {"step_trace_time", ".csv", NULL},
    [BL_ASCEND_TRACE_VIEW] = {"trace_view", ".json", NULL},
    [BL_ASCEND_WHOLE_TIMELINE] = {"msprof", ".json", NULL},
    [BL_ASCEND_TASK_TIMELINE] = {"task_time", ".json", NULL},
    [BL_ASCEND_HCCL_TIMELINE] = {"hccl", ".json", NULL},
    [BL_ASCEND_STEP_TIMELINE] = {"step_trace", ".json", NULL},
    [BL_ASCEND_CORE_TIMELINE] = {"ai_core_utilization", ".json", NULL},
    [BL_ASCEND_COMMUNICATION] = {"communication", ".json", NULL},
    [BL_ASCEND_MATRIX] = {"communication_matrix", ".json", NULL},
    [BL_ASCEND_TORCH_DATABASE] = {"ascend_pytorch_profiler", ".db", NULL},
    [BL_ASCEND_MINDSPORE_DATABASE] = {"ascend_mindspore_profiler", ".db", NULL},
    [BL_ASCEND_MSPROF_DATABASE] = {"msprof", ".db", NULL},
    [BL_ASCEND_ANALYSIS_DATABASE] = {"analysis", ".db", NULL},
    [BL_ASCEND_METADATA] = {"profiler_metadata", ".json", NULL},
};

size_t bl_ascend_parent_length(const char *path, size_t length)
{
    while (length > 0 && path[--length] != '/')
        continue;
    return length;
}

/* BL_NONE for a time stamp, and for 4294967295, which stands for no model. */
static int32_t small_number(const char *digits, size_t length)
{
    int64_t value = 0;
    bool fits = bl_parse_scaled(digits, length, 0, &value) && value <= INT32_MAX;
    return fits ? (int32_t)value : BL_NONE;
}

int32_t bl_ascend_folder_device(const char *folder, size_t length)
{
    size_t prefix = strlen("device_");
    if (!bl_starts_with(folder, "device_") ||
        prefix + strspn(folder + prefix, "0123456789") != length)
        return BL_NONE;
    return small_number(folder + prefix, length - prefix);
}

/* From .../device_N/FILE or .../device_N/FOLDER/FILE. */
static int32_t device_of_path(const char *path)
{
    size_t end = bl_ascend_parent_length(path, strlen(path));
    for (int level = 0; level < 2 && end > 0; level++) {
        size_t parent = bl_ascend_parent_length(path, end);
        const char *folder = path + parent + (path[parent] == '/');
        int32_t device = bl_ascend_folder_device(folder, (size_t)(path + end - folder));
        if (device != BL_NONE)
            return device;
        end = parent;
    }
    return BL_NONE;
}

bool bl_ascend_is_profile_database(bl_ascend_kind kind)
{
    return kind >= BL_ASCEND_TORCH_DATABASE && kind <= BL_ASCEND_MSPROF_DATABASE;
}

bool bl_ascend_is_named(const bl_ascend_file *file)
{
    return file->kind != BL_ASCEND_OTHER &&
           bl_side_is_named(file->file, kinds[file->kind].stem, kinds[file->kind].extension);
}

/* The older layout names its files KIND_DEVICE_MODEL_ITERATION. */
static void read_numbers(bl_ascend_file *file)
{
    const char *at = bl_base_name(file->file->path) + strlen(kinds[file->kind].stem);
    int32_t *numbers[] = {&file->number, &file->model, &file->iteration};
    for (size_t i = 0; i < BL_COUNT_OF(numbers) && *at == '_'; i++) {
        size_t length = strspn(++at, "0123456789");
        *numbers[i] = small_number(at, length);
        at += length;
    }
    if (file->device == BL_NONE && file->kind < BL_ASCEND_TORCH_DATABASE)
        file->device = file->number;
}

bl_ascend_file bl_ascend_describe(const bl_file *file)
{
    bl_ascend_file found = {file, 0, BL_NONE, device_of_path(file->path), BL_NONE, BL_NONE};
    for (; found.kind < BL_ASCEND_OTHER; found.kind++) {
        if (bl_ascend_is_named(&found)) {
            read_numbers(&found);
            return found;
        }
    }
    for (found.kind = 0; found.kind < BL_ASCEND_OTHER; found.kind++)
        if (kinds[found.kind].column && strstr(file->head, kinds[found.kind].column) &&
            !strchr(file->head, '{'))
            break;
    return found;
}

static int by_iteration(const void *left, const void *right)
{
    const bl_ascend_file *a = left, *b = right;
    return a->model != b->model ? BL_COMPARE(a->model, b->model)
                                : BL_COMPARE(a->iteration, b->iteration);
}

static bl_status add_newest(const bl_file_list *exports, bl_ascend_kind kind,
                            bl_ascend_files *chosen)
{
    const bl_side side = {.files = exports->at, .count = exports->count, .device = BL_NONE};
    bl_file_list newest = {0};
    bl_status status = bl_side_choose(&side, kinds[kind].stem, kinds[kind].extension, &newest);
    for (size_t i = 0; i < newest.count && status == BL_OK; i++)
        if (!BL_PUSH(*chosen, bl_ascend_describe(newest.at[i])))
            status = BL_NO_MEMORY;
    free(newest.at);
    return status;
}

static bl_status choose(const bl_ascend_files *files, bl_ascend_kind kind, bl_ascend_files *found,
                        bl_file_list *exports, bl_ascend_files *chosen)
{
    BL_EACH(const bl_ascend_file, file, *files)
        if (file->kind == kind)
            BL_NEED(BL_PUSH(*found, *file));
    if (found->count == 1)
        return BL_PUSH(*chosen, found->at[0]) ? BL_OK : BL_NO_MEMORY;
    BL_SORT(*found, by_iteration);
    for (size_t i = 0; i < found->count; i++) {
        BL_NEED(BL_PUSH(*exports, found->at[i].file));
        if (i + 1 == found->count || by_iteration(&found->at[i], &found->at[i + 1]) != 0) {
            BL_TRY(add_newest(exports, kind, chosen));
            exports->count = 0;
        }
    }
    return BL_OK;
}

bl_status bl_ascend_choose(const bl_ascend_files *files, bl_ascend_kind kind,
                           bl_ascend_files *chosen)
{
    bl_ascend_files found = {0};
    bl_file_list exports = {0};
    bl_status status = choose(files, kind, &found, &exports, chosen);
    free(found.at);
    free(exports.at);
    return status;
}
