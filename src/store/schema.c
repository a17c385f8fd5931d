#include "store/schema.h"

#include <stddef.h>
#include <strings.h>

#define TIMES "span_us REAL, compute_us REAL, communication_us REAL, exposed_us REAL, idle_us REAL"
#define CALL_TIMES                                                                                 \
    "begin_ns INT, duration_ns INT, wait_ns INT, bytes INT, sequence INT, meeting INT"

const bl_table bl_tables[] = {
    {"summary", "key TEXT, value", NULL, NULL, "the run in figures"},
    {"findings", "kind TEXT, subject TEXT, cost_us REAL, text TEXT", NULL, NULL,
     "what is wrong, costliest first"},
    {"ranks",
     "rank INT, host TEXT, peer_group INT, class TEXT, pattern TEXT, slowdown REAL, "
     "first_iteration INT, "
     "cost_us REAL, evidence TEXT, slowdown_low REAL, slowdown_high REAL, suspect INT, stage INT, "
     "clock_offset_us REAL",
     NULL, NULL, "the verdict on each rank"},
    {"anomalies", "iteration INT, kind TEXT, rank INT, phase TEXT, excess_us REAL, usual_us REAL",
     NULL, NULL, "unusual iterations"},
    {"standings",
     "rank INT, iteration INT, model_order INT, own_us REAL, peers_us REAL, step_us REAL", NULL,
     NULL, "each rank's own time against its peers', by iteration"},
    {"whatif", "subject TEXT, slowdown REAL, saving_us REAL", NULL, NULL,
     "the gain from mending a fault"},
    {"bursts", NULL, NULL, NULL, "each burst with its cluster and counters"},
    {"clusters", NULL, NULL, NULL, "each cluster with its score and means"},
    {"alignment", NULL,
     "SELECT rank, thread, position, cluster, duration_ns, run FROM bursts WHERE position IS NOT "
     "NULL",
     NULL, "the column of each clustered burst"},
    {"scores", "role INT, peer_group INT, threads INT, score REAL", NULL, NULL,
     "the sequence score of each role of thread"},
    {"refinement",
     "level INT, eps REAL, level_score REAL, cluster INT, parent INT, bursts INT, columns INT, "
     "total_us REAL, "
     "score REAL, fixed INT, chosen INT",
     NULL, NULL, "the clusters on each level of the refinement"},
    {"features", "dimension INT, name TEXT, burst_column TEXT, logarithm INT", NULL, NULL,
     "what the bursts were clustered on"},
    {"k_distances", "share REAL, distance REAL", NULL, NULL, "the curve from which eps is chosen"},
    {"iterations",
     "rank INT, model INT, iteration INT, fp_bp_us REAL, refresh_us REAL, interval_us REAL, "
     "total_us REAL, "
     "iteration_us REAL, model_order INT, begin_ns INT",
     NULL, "total_us DESC, iteration_us DESC, rank, iteration", "the step trace"},
    {"communication",
     "rank INT, model INT, iteration INT, stage_us REAL, communication_us REAL, computation_us "
     "REAL, wait_us REAL, transfer_us REAL",
     NULL, "communication_us DESC, rank, iteration", "communication and computation by iteration"},
    {"breakdown",
     "rank INT, iteration INT, " TIMES ", model INT, input_us REAL, late_launch_us REAL", NULL,
     NULL, "where each iteration's time went"},
    {"totals", "rank INT, " TIMES ", communication_ratio REAL", NULL,
     "communication_ratio DESC, rank", "where each rank's time went"},
    {"links", "src INT, dst INT, link_type TEXT, bytes INT, bandwidth_gbs REAL, slow INT", NULL,
     NULL, "traffic between ranks"},
    {"operators", NULL, BL_OPERATORS_FROM "1" BL_OPERATORS_GROUPED,
     "total_us DESC, model, op_type, core_type", "operator statistics"},
    {"operator_times",
     "rank INT, iteration INT, model INT, op_type TEXT, core_type TEXT, count INT, total_us REAL, "
     "min_us REAL, max_us REAL",
     NULL, NULL, "the same by rank and iteration"},
    {"workload",
     "rank INT, iteration INT, model INT, op_name TEXT, op_type TEXT, core_type TEXT, begin_ns "
     "INT, duration_us REAL, "
     "metric TEXT, value REAL",
     NULL, NULL, "AI Core metrics of each operator"},
    {"workload_by_type", NULL,
     "SELECT rank, iteration, model, op_type, metric, count(*) AS count, round(sum(duration_us), "
     "3) AS total_us, "
     "sum(value) AS sum, sum(value * duration_us) / sum(duration_us) AS mean, run FROM workload "
     "GROUP BY run, rank, iteration, model, op_type, metric",
     NULL, "the same by operator type; the mean is weighted by time"},
    {"utilization", "rank INT, core TEXT, time_ns INT, utilization_percent REAL", NULL, NULL,
     "AI Core utilisation over time"},
    {"system",
     "rank INT, family TEXT, series TEXT, metric TEXT, unit TEXT, time_ns INT, value REAL", NULL,
     NULL, "memory, cache, network and host metrics"},
    {"queues",
     "rank INT, iteration INT, host_queue INT, data_queue INT, host_get_ms REAL, host_send_ms "
     "REAL, host_total_ms REAL, "
     "acquisition_ms REAL",
     NULL, NULL, "data queues by iteration"},
    {"preparation",
     "rank INT, mode TEXT, batches INT, host_empty INT, data_reads INT, data_empty INT, avg_get_ms "
     "REAL, avg_send_ms REAL, "
     "avg_total_ms REAL, avg_acquisition_ms REAL, verdict TEXT",
     NULL, NULL, "whether data arrives in time"},
    {"efficiency", "metric TEXT, value REAL", NULL, NULL, "the POP efficiencies"},
    {"platform", "rank INT, key TEXT, value TEXT", NULL, NULL, "hosts and devices"},
    {"collection", "rank INT, key TEXT, value TEXT", NULL, NULL, "the profiler's options"},
    {"collectives",
     "rank INT, thread INT, iteration INT, name TEXT, process_group TEXT, " CALL_TIMES, NULL, NULL,
     "each collective call"},
    {"exchanges", "rank INT, thread INT, iteration INT, name TEXT, peer INT, " CALL_TIMES, NULL,
     NULL, "each point-to-point call"},
    {"messages", "src INT, dst INT, sent_ns INT, received_ns INT, bytes INT, tag INT", NULL, NULL,
     "each matched message"},
    {"process_groups", "rank INT, name TEXT, members TEXT", NULL, NULL,
     "communicators and process groups"},
    {"timeline",
     "rank INT, iteration INT, model INT, begin_ns INT, end_ns INT, spans INT, first_name INT, "
     "unpacked_bytes INT, block BLOB",
     NULL, NULL, "operators and kernels, packed"},
    {"timeline_names", "rank INT, number INT, name TEXT", NULL, NULL, "their names"},
    {"inputs", "path TEXT, format TEXT, bytes INT, crc32 TEXT", NULL, NULL,
     "the files that were read"},
    {"warnings", "level TEXT, text TEXT", NULL, NULL, "damage, and files that were passed over"},
    {"runs",
     "burstline_version TEXT, name TEXT, series TEXT, configuration TEXT, scaling TEXT, path TEXT, "
     "seed INT, options TEXT, failure TEXT, fingerprint TEXT, plan TEXT",
     NULL, NULL, "the runs in the database"},
    {"means",
     "configuration TEXT, ranks INT, metric TEXT, runs INT, mean REAL, low REAL, high REAL", NULL,
     NULL, "experiments: means over repetitions, with 95% intervals"},
    {"scaling",
     "ranks INT, runtime_ns INT, useful_total_ns INT, useful_max_ns INT, instructions INT, cycles "
     "INT, load_balance REAL, comm_eff REAL, parallel_eff REAL, comp_scal REAL, ipc_scal REAL, "
     "ins_scal REAL, freq_scal REAL, global_eff REAL, speedup REAL, kind TEXT, series TEXT",
     NULL, NULL, "experiments: speed-up and the POP scaling factors"},
    {"tracks",
     "series TEXT, track INT, ranks INT, cluster INT, bursts INT, total_us REAL, share REAL, "
     "instructions REAL, ipc REAL",
     NULL, NULL, "experiments: clusters followed from run to run"},
    {"slow_hosts", "host TEXT, runs INT, slow_runs INT, slowdown REAL", NULL, NULL,
     "experiments: how often each slow host was slow"},
    {"sweeps", "subject TEXT, eps REAL, clusters REAL, noise REAL, score REAL", NULL, NULL,
     "experiments: clusters and score against eps"},
    {NULL, NULL, NULL, NULL, NULL}};

const bl_table *bl_find_table(const char *name)
{
    for (const bl_table *table = bl_tables; table->name; table++)
        if (strcasecmp(table->name, name) == 0)
            return table;
    return NULL;
}
