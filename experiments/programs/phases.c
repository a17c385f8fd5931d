/* An MPI program whose structure is known: set-up, then ITERATIONS (default 12) rounds of three
 * phases, then tear-down. Each phase is four times the work of the one before.
 *
 *     phases [ITERATIONS [SLOW_RANK]]
 *
 * SLOW_RANK does half as much work again in every phase. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

enum {
    UNIT = 5000000, /* nanoseconds */
    HALO = 128      /* numbers sent to a neighbour */
};

/* A sleep stands for the work, so that the phases keep their lengths on a busy machine. */
static double work(double value, double units)
{
    long time = (long)(units * UNIT);
    thrd_sleep(&(struct timespec){time / 1000000000, time % 1000000000}, NULL);
    return 3.9 * value * (1 - value);
}

static long argument(int count, char **arguments, int place, long fallback)
{
    if (place >= count)
        return fallback;
    char *end = NULL;
    long value = strtol(arguments[place], &end, 10);
    if (end == arguments[place] || *end || value < 0) {
        fprintf(stderr, "usage: phases [ITERATIONS [SLOW_RANK]]\n");
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    return value;
}

static double iterate(double value, double load, int rank, int size)
{
    double out[HALO] = {work(value, load)}, in[HALO], sum = 0;
    MPI_Sendrecv(out, HALO, MPI_DOUBLE, (rank + 1) % size, 0, in, HALO, MPI_DOUBLE,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    value = work(in[0], 4 * load);
    MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    value = work(sum / size, 16 * load);
    MPI_Barrier(MPI_COMM_WORLD);
    return value;
}

int main(int count, char **arguments)
{
    int rank = 0, size = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long iterations = argument(count, arguments, 1, 12);
    double load = rank == argument(count, arguments, 2, -1) ? 1.5 : 1;
    MPI_Barrier(MPI_COMM_WORLD);

    double value = work(0.3, 48), total = 0;
    MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);

    for (long i = 0; i < iterations; i++)
        value = iterate(value, load, rank, size);

    value = work(value, 48);
    MPI_Reduce(&value, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld iterations on %d ranks, checksum %.6f\n", iterations, size, total);
    MPI_Finalize();
    return 0;
}
