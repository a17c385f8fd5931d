#include "experiment/experiment.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/index.h"
#include "store/replace.h"
#include "store/save.h"
#include "store/store.h"

char *bl_run_folder(const bl_experiment *experiment, const bl_planned_run *run)
{
    return bl_format("%s/runs/%016llx", experiment->folder, (unsigned long long)run->fingerprint);
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *walk)
{
    (void)about, (void)type, (void)walk;
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* A simulated run's traces live only until it is analysed; its truth.json stays. */
static bl_status analyse(const bl_planned_run *run, int threads, const char *folder,
                         const char *traces, bl_error *error)
{
    bl_analysis_options options;
    bl_simulation simulation;
    bl_results results = {0};
    bl_status status = bl_apply_settings(run, &options, &simulation, error);
    options.input.options.threads = threads;
    options.input.paths = run->path ? &run->path : &traces;
    options.input.path_count = 1;
    remove_tree(traces);
    if (status == BL_OK && !run->path)
        status = bl_simulate(&simulation, traces, error);
    if (status == BL_OK)
        status = bl_analyse(&options, &results, error);
    char *from = bl_format("%s/truth.json", traces), *to = bl_format("%s/truth.json", folder);
    if (from && to && !run->path)
        rename(from, to);
    remove_tree(traces);
    if (status == BL_OK)
        status = bl_save_results(&results, folder, error);
    free(from);
    free(to);
    bl_results_free(&results);
    bl_analysis_options_free(&options);
    return status;
}

/* Whether the folder has results that can be read; with `plan`, those of that plan. */
static bool has_results(const char *folder, const bl_plan *plan)
{
    bl_store store;
    bl_error unused;
    bl_status status = bl_store_open(folder, &store, &unused);
    bool found =
        status == BL_OK &&
        bl_single_real(
            &store, bl_query(&store, "SELECT count(*) FROM runs WHERE %d OR plan = '%016llx'",
                             !plan, plan ? (unsigned long long)bl_plan_fingerprint(plan) : 0)) > 0;
    return bl_store_close(&store, status) == BL_OK && found;
}

static bl_status complete(const bl_experiment *experiment, bl_planned_run *run, int threads,
                          bl_error *error)
{
    char *folder = bl_run_folder(experiment, run),
         *traces = folder ? bl_format("%s/.traces", folder) : NULL;
    run->reused = traces && has_results(folder, NULL);
    bl_status status = !traces       ? BL_NO_MEMORY
                       : run->reused ? BL_OK
                                     : analyse(run, threads, folder, traces, error);
    free(folder);
    free(traces);
    return status;
}

static void settle(const bl_experiment *experiment, bl_planned_run *run, bl_status status,
                   const bl_error *error)
{
    if (status == BL_OK)
        return;
    run->failure = bl_intern_text(experiment->plan->names, bl_error_text(error, status));
    run->failure = run->failure ? run->failure : "out of memory";
}

/* Of runs with one fingerprint, only the first is made. */
static bl_status find_twins(const bl_plan *plan, size_t *firsts, size_t *twins, size_t *count)
{
    bl_index seen = {0};
    bool fits = true;
    for (size_t i = 0; i < plan->runs.count && fits; i++) {
        uint32_t number = 0;
        twins[i] = i;
        if (plan->runs.at[i].failure ||
            !(fits = bl_index_add(&seen, plan->runs.at[i].fingerprint, &number)))
            continue;
        if (number == *count)
            firsts[(*count)++] = i;
        twins[i] = firsts[number];
    }
    bl_index_free(&seen);
    return fits ? BL_OK : BL_NO_MEMORY;
}

static bl_status run_all(const bl_experiment *experiment, size_t *firsts, size_t *twins)
{
    bl_plan *plan = experiment->plan;
#pragma omp parallel for schedule(dynamic) num_threads(experiment->threads)
    for (size_t i = 0; i < plan->runs.count; i++) {
        bl_error error;
        settle(experiment, &plan->runs.at[i], bl_fingerprint(&plan->runs.at[i], &error), &error);
    }
    size_t count = 0, done = 0;
    BL_TRY(find_twins(plan, firsts, twins, &count));
#pragma omp parallel for schedule(dynamic) num_threads(experiment->threads) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        bl_error error;
        bl_planned_run *run = &plan->runs.at[firsts[i]];
        settle(experiment, run,
               complete(experiment, run, count > 1 ? 1 : experiment->threads, &error), &error);
#pragma omp critical(experiment_progress)
        if (experiment->on_progress)
            experiment->on_progress(NULL, "runs", ++done, count);
    }
    for (size_t i = 0; i < plan->runs.count; i++) {
        plan->runs.at[i].failure = plan->runs.at[twins[i]].failure;
        plan->runs.at[i].reused |= twins[i] != i;
    }
    return BL_OK;
}

static bl_status run_locked(const bl_experiment *experiment, bl_error *error)
{
    size_t count = experiment->plan->runs.count, *places = calloc(2 * count, sizeof *places);
    bl_status status = places ? run_all(experiment, places, places + count) : BL_NO_MEMORY;
    free(places);
    BL_TRY(status);
    size_t failures = 0;
    BL_EACH(const bl_planned_run, run, experiment->plan->runs)
        failures += run->failure != NULL;
    if (failures == count)
        return BL_FAIL(error, BL_BAD_INPUT, "every run failed; the first: %s",
                       experiment->plan->runs.at[0].failure);
    if (has_results(experiment->folder, experiment->plan))
        return BL_OK;
    return bl_replace_database(experiment->folder, bl_merge_runs, (void *)experiment, error);
}

bl_status bl_run_experiment(const bl_experiment *experiment, bl_error *error)
{
    char *runs = bl_format("%s/runs", experiment->folder);
    BL_NEED(runs);
    bl_status status = bl_make_folder(runs, error);
    int lock = open(runs, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(runs);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        status = BL_FAIL(error, BL_FAILED, "%s: another burstline is writing to this folder",
                         experiment->folder);
    if (status == BL_OK)
        status = run_locked(experiment, error);
    if (lock >= 0)
        close(lock);
    return status;
}
