/* What a task is, whichever file it comes from. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "read/ascend/capture.h"
#include "read/operations.h"

static bool is_known(const char *text)
{
    return text && *text && strcmp(text, "N/A") != 0;
}

bool bl_task_type_computes(const char *type)
{
    static const char *const types[] = {"AI_CORE", "AI_VECTOR_CORE", "AI_CPU", "AIVEC",   "AIV",
                                        "MIX_AIC", "MIX_AIV",        "DSA",    "DSA_SQE", "DVPP"};
    if (bl_starts_with(type, "KERNEL_"))
        type += strlen("KERNEL_");
    for (size_t i = 0; i < BL_COUNT_OF(types); i++)
        if (bl_same_label(type, types[i]))
            return true;
    return false;
}

bool bl_task_is_copy(const char *name)
{
    return strcmp(name, "MEMCPY_ASYNC") == 0;
}

bool bl_transport_is_timed(const char *transport)
{
    return strcmp(transport, "SDMA") == 0;
}

/* A graph calls an operator "Scope/Type-op12", the eager library "aclnnCall_Kernel_Type". */
static bl_name type_within(bl_names *names, const char *name)
{
    const char *last = bl_base_name(name), *number = strstr(last, "-op");
    if (number && number > last)
        return bl_intern(names, last, (size_t)(number - last));
    const char *part = bl_starts_with(name, "aclnn") ? strrchr(name, '_') : NULL;
    return bl_intern_text(names, part && part[1] ? part + 1 : name);
}

static bl_ns end_of(const bl_task *task)
{
    return BL_MIN(task->begin + task->duration, BL_TIME_LIMIT);
}

static bl_status add_span(bl_capture *capture, const bl_task *task, bl_span_kind kind)
{
    bl_names *names = capture->reading->names;
    bl_span span = bl_span_between(task->begin, end_of(task));
    span.kind = kind;
    span.on_device = true;
    span.iteration = task->iteration;
    span.model = task->model;
    BL_NEED(span.name = bl_intern_text(names, task->name));
    BL_NEED(span.type = is_known(task->type) ? bl_intern_text(names, task->type)
                                             : type_within(names, task->name));
    if (is_known(task->core))
        BL_NEED(span.core = bl_intern_text(names, task->core));
    if (task->stream != BL_NONE)
        BL_NEED(span.lane = bl_intern_format(names, "stream %d", task->stream));
    return BL_PUSH(capture->rank->spans, span) ? BL_OK : BL_NO_MEMORY;
}

bl_status bl_capture_add_other_task(bl_capture *capture, const bl_task *task)
{
    return add_span(capture, task, BL_SPAN_OTHER);
}

bl_status bl_capture_add_operator(bl_capture *capture, const bl_task *task)
{
    /* These kernels carry out a communication that is listed too, and wait for peers as it does. */
    if (bl_ends_with(task->name, "AicpuKernel") || bl_ends_with(task->name, "AivKernel"))
        return add_span(capture, task, BL_SPAN_OTHER);
    if (bl_same_label(task->core, "HCCL") || bl_same_label(task->core, "COMMUNICATION") ||
        strncasecmp(task->name, "hcom_", strlen("hcom_")) == 0)
        return bl_capture_add_call(capture, &capture->timed_calls, task);
    return add_span(capture, task, BL_SPAN_COMPUTE);
}

bl_status bl_capture_set_metric(bl_capture *capture, size_t span, bl_name metric, double value)
{
    bl_column *column = metric ? bl_columns_add(&capture->rank->span_metrics, metric) : NULL;
    return column && bl_column_set(column, span, value) ? BL_OK : BL_NO_MEMORY;
}

bl_status bl_capture_add_call(bl_capture *capture, bl_hccl_calls *calls, const bl_task *task)
{
    bl_names *names = capture->reading->names;
    bl_hccl_call added = {bl_call_between(task->begin, end_of(task)),
                          bl_intern_text(names, task->name), BL_UNKNOWN, BL_UNKNOWN};
    bl_operation operation = bl_classify_communication(bl_base_name(task->name));
    added.call.name = bl_intern_text(names, operation.name ? operation.name : "collective");
    added.call.kind = operation.kind;
    added.call.iteration = task->iteration;
    added.call.model = task->model;
    added.call.on_device = true;
    return added.label && added.call.name && BL_PUSH(*calls, added) ? BL_OK : BL_NO_MEMORY;
}

int64_t bl_hccl_bytes(const char *type, int64_t count)
{
    int32_t bits = type ? bl_ascend_last_number(type) : BL_NONE;
    bool known =
        bits >= 8 && bits <= 128 && bits % 8 == 0 && count >= 0 && count < BL_TIME_LIMIT / 16;
    return known ? count * (bits / 8) : BL_UNKNOWN;
}

bl_status bl_capture_add_host_operator(bl_capture *capture, const char *name, bl_ns begin,
                                       bl_ns end)
{
    bl_range range = {begin, end, BL_PHASE_COMPUTE};
    if (bl_starts_with(name, "ProfilerStep#")) {
        bl_step step = bl_step_between(begin, end);
        step.number = bl_ascend_last_number(name);
        if (step.number != BL_NONE)
            BL_NEED(BL_PUSH(capture->rank->steps, step));
    } else if (bl_starts_with(name, "autograd::engine::evaluate_function")) {
        range.phase = BL_PHASE_BACKWARD;
    } else if (bl_starts_with(name, "enumerate(DataLoader)")) {
        range.phase = BL_PHASE_INPUT;
    } else if (bl_starts_with(name, "Optimizer.step#")) {
        range.phase = BL_PHASE_UPDATE;
    }
    if (range.phase != BL_PHASE_COMPUTE)
        BL_NEED(BL_PUSH(capture->rank->ranges, range));
    return BL_OK;
}
