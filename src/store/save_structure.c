/* Bursts and clusters. Their tables have a column for each feature and counter of the run. */
#include <string.h>
#include <strings.h>

#include "analysis/structure/features.h"
#include "store/save.h"

enum {
    CURVE_DETAIL = 100
};

typedef struct {
    size_t averaged; /* index into the structure's */
    bl_name name;
} extra_column;

typedef struct {
    const bl_results *results;
    BL_VECTOR(extra_column) extras;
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
    BL_EACH(const extra_column, extra, self->extras)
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
    BL_NEED(name && BL_PUSH(self->extras, (extra_column){averaged, name}));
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

static void create_table(bl_writer *writer, const layout *self, const char *table,
                         const char *before, const char *type, const char *after)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "CREATE TABLE %s (%s", table, before);
    BL_EACH(const extra_column, extra, self->extras)
        sqlite3_str_appendf(sql, ", \"%w\" %s", extra->name, type);
    sqlite3_str_appendf(sql, ", %s, run INT)", after);
    char *text = sqlite3_str_finish(sql);
    bl_writer_execute(writer, text);
    sqlite3_free(text);
    bl_begin_table(writer, table);
}

static void put_row(bl_writer *writer, const layout *self, const bl_row *row,
                    bl_feature_reader *readers)
{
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

static void put_bursts(bl_writer *writer, const layout *self, bl_feature_reader *readers)
{
    create_table(writer, self, "bursts",
                 "rank INT, thread INT, iteration INT, begin_ns INT, duration_ns INT, cluster INT",
                 "NUMERIC", "phase TEXT, position INT, end_ns INT");
    for (size_t i = 0; i < self->results->peers.row_count; i++)
        put_row(writer, self, &self->results->peers.rows[i], readers);
}

/* The noise comes last. */
static void put_clusters(bl_writer *writer, const layout *self)
{
    const bl_structure *structure = &self->results->structure;
    create_table(writer, self, "clusters",
                 "cluster INT, bursts INT, total_us REAL, share REAL, score REAL", "REAL",
                 "duration_ns REAL, imbalance REAL, columns INT");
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
        BL_EACH(const extra_column, extra, self->extras)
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
        BL_EACH(const extra_column, extra, self->extras)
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

void bl_save_structure(bl_writer *writer, const bl_results *results)
{
    layout self = {.results = results};
    bl_feature_reader *readers = calloc(results->structure.averaged_count + 1, sizeof *readers);
    if (readers && choose_extras(&self) == BL_OK) {
        put_bursts(writer, &self, readers);
        put_clusters(writer, &self);
        put_features(writer, &self);
        put_scores(writer, results);
    } else {
        writer->code = SQLITE_NOMEM;
    }
    free(readers);
    free(self.extras.at);
}
