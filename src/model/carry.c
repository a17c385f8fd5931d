#include "model/carry.h"

#define CARRY_NAMES(parcel, ...) carry_names(parcel, (bl_name *const[]){__VA_ARGS__, NULL})

static void carry_names(bl_parcel *parcel, bl_name *const *names)
{
    for (; *names; names++)
        bl_carry_name(parcel, *names);
}

void bl_carry_call_names(bl_parcel *parcel, bl_call *calls, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CARRY_NAMES(parcel, &calls[i].name, &calls[i].group);
}

void bl_carry_fact_names(bl_parcel *parcel, bl_fact *facts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CARRY_NAMES(parcel, &facts[i].key, &facts[i].value);
}

static void carry_columns(bl_parcel *parcel, bl_columns *columns)
{
    BL_CARRY_VECTOR(parcel, *columns);
    BL_EACH(bl_column, column, *columns) {
        CARRY_NAMES(parcel, &column->name, &column->label);
        BL_CARRY_VECTOR(parcel, column->values);
    }
}

static void carry_record_names(bl_parcel *parcel, bl_rank *rank)
{
    BL_EACH(bl_operator_time, sum, rank->operator_times)
        CARRY_NAMES(parcel, &sum->type, &sum->core);
    BL_EACH(bl_link, link, rank->links)
        CARRY_NAMES(parcel, &link->type);
    BL_EACH(bl_sample, sample, rank->samples)
        CARRY_NAMES(parcel, &sample->family, &sample->series, &sample->metric, &sample->unit);
    BL_EACH(bl_core_sample, sample, rank->core_samples)
        CARRY_NAMES(parcel, &sample->core);
    bl_carry_fact_names(parcel, rank->platform.at, rank->platform.count);
    bl_carry_fact_names(parcel, rank->collection.at, rank->collection.count);
}

static void carry_measures(bl_parcel *parcel, bl_measures *measures)
{
    BL_EACH(bl_workload, row, measures->workload)
        CARRY_NAMES(parcel, &row->name, &row->type, &row->core, &row->metric);
    BL_EACH(bl_name, name, measures->timeline_names)
        CARRY_NAMES(parcel, name);
    BL_EACH(bl_timeline_block, block, measures->timeline)
        block->bytes = bl_carry_items(parcel, block->bytes, &block->size, 1);
}

void bl_carry_rank(bl_parcel *parcel, bl_rank *rank)
{
    BL_CARRY(parcel, *rank);
#define CARRY(vector) BL_CARRY_VECTOR(parcel, rank->vector);
    BL_EVENT_VECTORS(CARRY)
    CARRY(groups)
    CARRY(platform)
    CARRY(collection)
#undef CARRY
    carry_columns(parcel, &rank->span_metrics);
    carry_columns(parcel, &rank->counters);
    CARRY_NAMES(parcel, &rank->host, &rank->origin);
    BL_EACH(bl_span, span, rank->spans)
        CARRY_NAMES(parcel, &span->name, &span->type, &span->core, &span->lane);
    bl_carry_call_names(parcel, rank->calls.at, rank->calls.count);
    BL_EACH(bl_group, group, rank->groups)
        CARRY_NAMES(parcel, &group->name, &group->members);
    carry_record_names(parcel, rank);
    carry_measures(parcel, &rank->measures);
}
