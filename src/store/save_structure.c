/* Bursts and clusters. Their tables have a column for each feature and counter of the run. */
#include <sqlite3.h>
#include <string.h>
#include <strings.h>

#include "analysis/structure/features.h"
#include "store/save.h"

enum {
    CURVE_DETAIL = 100
};

typedef struct {
    const bl_results *results;
    bl_extra_columns extras;
} layout;

static bool is_duration(const bl_feature *feature)
{
    return !feature->operation && strcasecmp(feature->a, BL_DURATION) == 0;
}

static bool is_taken(const layout *self, const char *name)
{
    static const char *const fixed[] = {"rank",    "thread",    "iteration", "begin_ns",
                                        "cluster", "phase",     "position",  "end_ns",
                                        "run",     "bursts",    "total_us",  "share",
                                        "score",   "imbalance", "columns",   "duration_ns"};
    for (size_t i = 0; i < BL_COUNT_OF(fixed); i++)
        if (strcasecmp(fixed[i], name) == 0)
            return true;
    BL_EACH(const bl_extra_column, extra, self->extras)
        if (strcasecmp(extra->name, name) == 0)
            return true;
    return false;
}

static bl_status add_extra(layout *self, size_t averaged, const char *wanted)
{
    bl_names *names = self->results->run.names;
    bl_name name = bl_intern_text(names, wanted);
    while (name && is_taken(self, name))
        name = bl_intern_format(names, "%s_", name);
    BL_NEED(name && BL_PUSH(self->extras, (bl_extra_column){averaged, name}));
    return BL_OK;
}

/* Instructions and cycles come first, under those names. Duration has a column already. */
static bl_status choose_extras(layout *self)
{
    static const char *const leading[] = {BL_INSTRUCTIONS, BL_CYCLES};
    const bl_structure *structure = &self->results->structure;
    for (size_t pass = 0; pass <= BL_COUNT_OF(leading); pass++) {
        for (size_t i = 0; i < structure->averaged_count; i++) {
            const bl_feature *feature = &structure->averaged[i];
            size_t place = 0;
            while (place < BL_COUNT_OF(leading) && strcasecmp(feature->name, leading[place]) != 0)
                place++;
            if (place == pass && !is_duration(feature))
                BL_TRY(add_extra(self, i,
                                 place < BL_COUNT_OF(leading) ? leading[place] : feature->name));
        }
    }
    return BL_OK;
}

bl_status bl_choose_extra_columns(const bl_results *results, bl_extra_columns *extras)
{
    layout self = {.results = results};
    bl_status status = choose_extras(&self);
    *extras = self.extras;
    return status;
}

static void add_extras(bl_text *sql, const bl_extra_columns *extras, const char *type)
{
    BL_EACH(const bl_extra_column, extra, *extras) {
        char *column = sqlite3_mprintf("\"%w\" %s, ", extra->name, type);
        sql->failed |= !column;
        bl_text_add(sql, "%s", column ? column : "");
        sqlite3_free(column);
    }
}

void bl_add_structure_schema(bl_text *sql, const bl_extra_columns *extras)
{
    bl_text_add(sql, "CREATE TABLE bursts (rank INT, thread INT, iteration INT, begin_ns INT, "
                     "duration_ns INT, cluster INT, ");
    add_extras(sql, extras, "NUMERIC");
    bl_text_add(
        sql,
        "phase TEXT, position INT, end_ns INT, run INT);"
        "CREATE TABLE clusters (cluster INT, bursts INT, total_us REAL, share REAL, score REAL, ");
    add_extras(sql, extras, "REAL");
    bl_text_add(sql, "duration_ns REAL, imbalance REAL, columns INT, run INT);");
}

static void put_bursts(bl_writer *writer, const void *context, size_t index)
{
    const layout *self = context;
    const bl_row *row = &self->results->peers.rows[index];
    bl_feature_reader readers[BL_MOST_COLUMNS];
    const bl_rank *rank = self->results->run.ranks.at[row->rank];
    for (size_t k = 0; k < self->extras.count; k++)
        readers[k] =
            bl_feature_bind(&self->results->structure.averaged[self->extras.at[k].averaged], rank);
    for (size_t i = 0; i < row->count; i++) {
        const bl_burst *burst = &rank->bursts.at[row->bursts[i]];
        bl_put_number(writer, rank->id);
        bl_put_number(writer, burst->thread);
        bl_put_number(writer, bl_step_number(rank, burst->step, burst->iteration));
        bl_put_integer(writer, burst->begin);
        bl_put_integer(writer, burst->busy);
        bl_put_number(writer, burst->cluster);
        for (size_t k = 0; k < self->extras.count; k++)
            bl_put_real(writer, bl_feature_value(&readers[k], row->bursts[i]));
        bl_put_text(writer, bl_phase_name(burst->phase));
        bl_put_number(writer, burst->position);
        bl_put_integer(writer, burst->end);
    }
}

/* The noise comes last. */
static void put_clusters(bl_writer *writer, const layout *self)
{
    const bl_structure *structure = &self->results->structure;
    bl_begin_table(writer, "clusters");
    for (size_t i = 1; i <= structure->cluster_count + 1; i++) {
        size_t number = i % (structure->cluster_count + 1);
        const bl_cluster *cluster = &structure->clusters[number];
        if (cluster->bursts == 0)
            continue;
        bl_put_count(writer, number);
        bl_put_count(writer, cluster->bursts);
        bl_put_us(writer, cluster->total);
        bl_put_real(writer, cluster->share);
        bl_put_real(writer, cluster->score);
        BL_EACH(const bl_extra_column, extra, self->extras)
            bl_put_real(writer, cluster->means[extra->averaged]);
        bl_put_real(writer, (double)cluster->total / (double)cluster->bursts);
        bl_put_real(writer, cluster->imbalance);
        bl_put_count(writer, cluster->columns);
    }
}

static void put_features(bl_writer *writer, const layout *self)
{
    const bl_structure *structure = &self->results->structure;
    bl_begin_table(writer, "features");
    for (size_t k = 0; k < structure->bursts.points.dimensions; k++) {
        const bl_feature *feature = &structure->bursts.features[k];
        const char *column = is_duration(feature) ? "duration_ns" : BL_PHASE;
        BL_EACH(const bl_extra_column, extra, self->extras)
            if (strcasecmp(structure->averaged[extra->averaged].name, feature->name) == 0)
                column = extra->name;
        bl_put_count(writer, k);
        bl_put_text(writer, feature->name);
        bl_put_text(writer, column);
        bl_put_integer(writer, feature->logarithm);
    }
    const bl_curve *curve = &structure->k_distances;
    bl_begin_table(writer, "k_distances");
    for (size_t i = 0; i < curve->count; i += 1 + i / CURVE_DETAIL) { /* closer where it is steep */
        bl_put_real(writer, (double)i / (double)curve->count);
        bl_put_real(writer, curve->distances[i]);
    }
}

static void put_scores(bl_writer *writer, const bl_results *results)
{
    bl_begin_table(writer, "scores");
    for (size_t i = 0, role = 0; i < results->peers.row_count; i++) {
        const bl_row *row = &results->peers.rows[i];
        if (row->role != role)
            continue;
        bl_put_count(writer, role);
        bl_put_integer(writer, results->peers.group_of[row->rank]);
        bl_put_count(writer, results->structure.roles[role].rows);
        bl_put_real(writer, results->structure.roles[role++].score);
    }
    bl_begin_table(writer, "refinement");
    BL_EACH(const bl_tree_entry, node, results->structure.tree) {
        bl_put_integer(writer, node->level);
        bl_put_real(writer, node->eps);
        bl_put_real(writer, node->level_score);
        bl_put_integer(writer, node->cluster);
        bl_put_number(writer, node->parent);
        bl_put_count(writer, node->bursts);
        bl_put_count(writer, node->columns);
        bl_put_us(writer, node->total);
        bl_put_real(writer, node->score);
        bl_put_integer(writer, node->fixed);
        bl_put_integer(writer, node->chosen);
    }
}

void bl_save_structure(bl_writer *writer, const bl_results *results, const bl_extra_columns *extras)
{
    layout self = {results, *extras};
    bl_put_table(writer, "bursts", results->peers.row_count, put_bursts, &self);
    put_clusters(writer, &self);
    put_features(writer, &self);
    put_scores(writer, results);
}
