/* The result size, the elapsed time, the host and the devices. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "read/ascend/side/parts.h"

typedef struct {
    const char *member, *key;
    bool zero_is_unknown;
} field;

static const field host_fields[] = {
    {"hostname", "host", false},       {"OS", "os", false}, {"hwtype", "architecture", false},
    {"cpuNums", "logical_cpus", true}, {NULL, NULL, false},
};

static const field cpu_fields[] = {
    {"Name", "name", false},
    {"Type", "type", false},
    {"Frequency", "frequency", true},
    {"Logical_CPU_Count", "logical_count", true},
    {NULL, NULL, false},
};

static const field device_fields[] = {
    {"ai_core_num", "ai_cores", false},           {"aiv_num", "ai_vector_cores", true},
    {"aic_frequency", "ai_core_mhz", true},       {"ai_cpu_core_num", "ai_cpus", false},
    {"ctrl_cpu_core_num", "control_cpus", false}, {"ctrl_cpu_id", "control_cpu_type", false},
    {"ts_cpu_core_num", "ts_cpus", false},        {NULL, NULL, false},
};

/* Adds the collection fact `scaled` / 10^decimals, with a point in any locale. */
static bl_status add_decimal(const bl_side *side, const char *key, int64_t scaled, int decimals)
{
    int64_t one = 1;
    for (int i = 0; i < decimals; i++)
        one *= 10;
    bl_name text = bl_intern_format(side->reading->names, "%" PRId64 "%s%.*" PRId64, scaled / one,
                                    decimals ? "." : "", decimals, scaled % one);
    BL_NEED(text);
    return bl_side_collection_fact(side, key, text);
}

static bl_status add_size(const bl_side *side)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < side->count; i++)
        bytes += side->files[i]->bytes;
    BL_TRY(add_decimal(side, "result_size_bytes", bytes, 0));
    return add_decimal(side, "result_size_mb", llround((double)bytes * 1000 / (1 << 20)), 3);
}

static bool get_time(const bl_side_json *json, const char *path, int scale, bl_ns *time)
{
    bl_name text = bl_side_json_get(json, path);
    return text && bl_parse_scaled(text, strlen(text), scale, time) && *time > 0;
}

static bl_status add_elapsed(const bl_side *side, const bl_side_json *start,
                             const bl_side_json *end, const bl_side_json *torch_info)
{
    bl_ns first = 0, last = 0;
    bool known = (get_time(start, "collectionTimeBegin", BL_US, &first) &&
                  get_time(end, "collectionTimeEnd", BL_US, &last)) ||
                 (get_time(torch_info, "start_info.start_monotonic", BL_NS, &first) &&
                  get_time(torch_info, "end_info.MonotonicTimeEnd", BL_NS, &last));
    if (known && last >= first)
        BL_TRY(add_decimal(side, "elapsed_s", (last - first + 500) / 1000, 6));
    BL_TRY(
        bl_side_collection_fact(side, "started", bl_side_json_get(start, "collectionDateBegin")));
    return bl_side_collection_fact(side, "ended", bl_side_json_get(end, "collectionDateEnd"));
}

static bl_status add_fields(const bl_side *side, const bl_side_json *info, const char *path_prefix,
                            const char *key_prefix, const field *fields)
{
    bl_names *names = side->reading->names;
    for (; fields->member; fields++) {
        bl_name path = bl_intern_format(names, "%s%s", path_prefix, fields->member);
        bl_name key = bl_intern_format(names, "%s%s", key_prefix, fields->key);
        BL_NEED(path && key);
        bl_name value = bl_side_json_get(info, path);
        if (value && !(fields->zero_is_unknown && strcmp(value, "0") == 0))
            BL_TRY(bl_side_platform_fact(side, key, value));
    }
    return BL_OK;
}

typedef struct {
    const char *array, *id, *noun;
    const field *fields;
} component;

/* Each item of one of info.json's arrays, or only the one numbered `wanted`. */
static bl_status add_components(const bl_side *side, const bl_side_json *info, component kind,
                                int32_t wanted)
{
    bl_names *names = side->reading->names;
    for (size_t item = 0;; item++) {
        bl_name id_path = bl_intern_format(names, "%s.%zu.%s", kind.array, item, kind.id);
        BL_NEED(id_path);
        bl_name id = bl_side_json_get(info, id_path);
        if (!id)
            return BL_OK;
        int64_t number = 0;
        if (wanted != BL_NONE && bl_parse_integer(id, &number) && number != wanted)
            continue;
        bl_name path = bl_intern_format(names, "%s.%zu.", kind.array, item);
        bl_name key = bl_intern_format(names, "%s %s ", kind.noun, id);
        BL_NEED(path && key);
        BL_TRY(add_fields(side, info, path, key, kind.fields));
    }
}

static bl_status add_machine(const bl_side *side, const bl_side_json *info)
{
    bl_name host = bl_side_json_get(info, "hostname");
    if (!side->rank->host && host && *host)
        side->rank->host = host;
    BL_TRY(add_fields(side, info, "", "", host_fields));
    BL_TRY(bl_side_platform_fact(side, "host", side->rank->host));
    BL_TRY(add_components(side, info, (component){"CPU", "Id", "cpu", cpu_fields}, BL_NONE));
    bl_name device = bl_side_json_get(info, "devices");
    if (side->device != BL_NONE)
        BL_NEED(device = bl_intern_format(side->reading->names, "%" PRId32, side->device));
    BL_TRY(bl_side_platform_fact(side, "device_id", device));
    return add_components(side, info, (component){"DeviceInfo", "id", "device", device_fields},
                          side->device);
}

static bl_status read_platform(const bl_side *side, const bl_side_json *torch_info,
                               bl_side_json files[])
{
    for (bl_side_json_kind kind = BL_SIDE_INFO; kind <= BL_SIDE_END_INFO; kind++)
        BL_TRY(bl_side_json_read(side, kind, &files[kind]));
    BL_TRY(add_size(side));
    BL_TRY(add_elapsed(side, &files[BL_SIDE_START_INFO], &files[BL_SIDE_END_INFO], torch_info));
    BL_TRY(add_machine(side, &files[BL_SIDE_INFO]));
    BL_TRY(
        bl_side_platform_fact(side, "cann_version", bl_side_json_get(torch_info, "cann_version")));
    return bl_side_platform_fact(side, "torch_npu_version",
                                 bl_side_json_get(torch_info, "torch_npu_version"));
}

bl_status bl_side_read_platform(const bl_side *side, const bl_side_json *torch_info)
{
    bl_side_json files[BL_SIDE_END_INFO + 1] = {0};
    bl_status status = read_platform(side, torch_info, files);
    for (size_t i = 0; i < BL_COUNT_OF(files); i++)
        bl_side_json_free(&files[i]);
    return status;
}
