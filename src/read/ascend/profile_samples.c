/* The sampled tables of a capture's database. */
#include <string.h>

#include "read/ascend/profile.h"
#include "read/ascend/side/parts.h"

enum {
    METRIC_LIMIT = 12
};

typedef struct {
    const char *table, *family;
    const char *unit_column;           /* numbers the unit that was sampled; may be "" */
    const char *mode_column;           /* a string id, such as that of "read"; may be "" */
    const char *metrics[METRIC_LIMIT]; /* each a column, and its unit in brackets */
} sampled_table;

#define NETWORK_METRICS                                                                            \
    {                                                                                              \
        "bandwidth(B/s)", "rxPacketRate(1/s)", "rxByteRate(B/s)", "rxErrors", "rxDropped",         \
            "txPacketRate(1/s)", "txByteRate(B/s)", "txErrors", "txDropped"                        \
    }

static const sampled_table tables[] = {
    {"HBM", "hbm", "hbmId", "type", {"bandwidth(B/s)"}},
    {"DDR", "ddr", "", "", {"read(B/s)", "write(B/s)"}},
    {"LLC", "llc", "llcId", "mode", {"hitRate(%)", "throughput(B/s)"}},
    {"NPU_MEM", "npu_mem", "", "type", {"ddr(B)", "hbm(B)"}},
    {"NIC", "nic", "funcId", "", NETWORK_METRICS},
    {"ROCE", "roce", "funcId", "", NETWORK_METRICS},
    {"HCCS", "hccs", "", "", {"txThroughput(B/s)", "rxThroughput(B/s)"}},
    {"PCIE",
     "pcie",
     "",
     "",
     {"txPostAvg(B/s)", "txNonpostAvg(B/s)", "txCplAvg(B/s)", "txNonpostLatencyAvg(ns)",
      "rxPostAvg(B/s)", "rxNonpostAvg(B/s)", "rxCplAvg(B/s)"}},
    {"QOS", "qos", "", "eventName", {"bandwidth(B/s)"}},
    {"AICORE_FREQ", "ai_core_freq", "", "", {"freq(MHz)"}},
    {"ACC_PMU",
     "acc_pmu",
     "accId",
     "",
     {"readBwLevel", "writeBwLevel", "readOstLevel", "writeOstLevel"}},
    {"SOC_BANDWIDTH_LEVEL", "stars_soc_info", "", "", {"l2BufferBwLevel", "mataBwLevel"}},
    {"CPU_USAGE", "cpu_usage", "cpuId", "", {"usage(%)"}},
    {"HOST_MEM_USAGE", "memory_usage", "", "", {"usage(%)"}},
};

enum {
    DEVICE,
    TIME,
    UNIT,
    MODE,
    FIRST_METRIC
};

typedef struct {
    bl_profile *profile;
    const sampled_table *table;
    bl_sample metrics[METRIC_LIMIT];
    size_t count;
} sampling;

/* A host's samples, and those that name no device, go to the capture of each device. */
static bl_status is_owned(const bl_profile *profile, const char *const *cells, bool *owned)
{
    return bl_capture_owns(profile->capture, bl_ascend_number(cells[DEVICE]), owned);
}

static bl_status take_samples(void *context, const char *const *cells)
{
    sampling *self = context;
    bl_capture *capture = self->profile->capture;
    bool owned = false;
    bl_ns time = 0;
    BL_TRY(is_owned(self->profile, cells, &owned));
    if (!owned || !bl_text_time(cells[TIME], BL_NS, &time))
        return BL_OK;
    const char *mode = bl_dictionary_text(&self->profile->strings, cells[MODE]);
    bl_name series = bl_intern_format(capture->reading->names, "%s%s%s%s%s", self->table->table,
                                      *cells[UNIT] ? " " : "", cells[UNIT], *mode ? "/" : "", mode);
    BL_NEED(series);
    for (size_t i = 0; i < self->count; i++) {
        bl_sample sample = self->metrics[i];
        sample.series = series;
        sample.time = time;
        if (bl_parse_real(cells[FIRST_METRIC + i], &sample.value))
            BL_NEED(BL_PUSH(capture->rank->samples, sample));
    }
    return BL_OK;
}

static bl_status read_table(bl_profile *profile, const sampled_table *table)
{
    bl_names *names = profile->capture->reading->names;
    sampling self = {.profile = profile, .table = table};
    const char *columns[FIRST_METRIC + METRIC_LIMIT + 1] = {"deviceId", "timestampNs",
                                                            table->unit_column, table->mode_column};
    for (; self.count < METRIC_LIMIT && table->metrics[self.count]; self.count++) {
        bl_sample *sample = &self.metrics[self.count];
        BL_NEED(sample->family = bl_intern_text(names, table->family));
        BL_NEED(
            bl_side_split_unit(names, table->metrics[self.count], &sample->metric, &sample->unit));
        columns[FIRST_METRIC + self.count] = sample->metric;
    }
    return bl_database_scan(&profile->database, table->table, columns, take_samples, &self);
}

static bool is_vector_core(const bl_profile *profile, const char *const *cells)
{
    return bl_contains_any_case(bl_dictionary_text(&profile->strings, cells[MODE]), "AIV");
}

static bl_status take_core_sample(void *context, const char *const *cells)
{
    bl_profile *profile = context;
    bool owned = false;
    bl_core_sample sample;
    BL_TRY(is_owned(profile, cells, &owned));
    if (!owned || !bl_text_time(cells[TIME], BL_NS, &sample.time) ||
        !bl_parse_real(cells[FIRST_METRIC], &sample.percent))
        return BL_OK;
    sample.core = bl_intern_format(profile->capture->reading->names, "%sCore %s",
                                   is_vector_core(profile, cells) ? "Vector " : "", cells[UNIT]);
    return bl_capture_add_core_sample(profile->capture, sample);
}

/* The metric's name stands where other tables have a time. */
static bl_status take_core_metric(void *context, const char *const *cells)
{
    bl_profile *profile = context;
    bl_names *names = profile->capture->reading->names;
    bool owned = false;
    bl_sample sample = {.time = BL_UNKNOWN};
    BL_TRY(is_owned(profile, cells, &owned));
    if (!owned || !bl_parse_real(cells[FIRST_METRIC], &sample.value))
        return BL_OK;
    const char *metric = bl_dictionary_text(&profile->strings, cells[TIME]);
    sample.family =
        bl_intern_text(names, is_vector_core(profile, cells) ? "ai_vector_core" : "ai_core");
    sample.series = bl_intern_format(names, "Core%s", cells[UNIT]);
    BL_NEED(
        sample.family && sample.series &&
        bl_side_split_unit(names, *metric ? metric : cells[TIME], &sample.metric, &sample.unit));
    return BL_PUSH(profile->capture->rank->samples, sample) ? BL_OK : BL_NO_MEMORY;
}

bl_status bl_profile_read_samples(bl_profile *profile)
{
    for (size_t i = 0; i < BL_COUNT_OF(tables); i++)
        BL_TRY(read_table(profile, &tables[i]));
    BL_TRY(bl_database_scan(&profile->database, "SAMPLE_PMU_TIMELINE",
                            BL_COLUMNS("deviceId", "timestampNs", "coreId", "coreType", "usage"),
                            take_core_sample, profile));
    return bl_database_scan(&profile->database, "SAMPLE_PMU_SUMMARY",
                            BL_COLUMNS("deviceId", "metric", "coreId", "coreType", "value"),
                            take_core_metric, profile);
}
