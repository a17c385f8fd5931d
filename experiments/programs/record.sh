#!/bin/sh
# Builds phases.c and records it with EZTrace, on this machine alone. Prints the archive's path.
# Exit status 77 means that Open MPI or EZTrace is missing.
set -eu

if [ $# -lt 1 ] || [ $# -gt 4 ] || [ "$1" = --help ]; then
    echo "usage: $0 FOLDER [RANKS [ITERATIONS [SLOW_RANK]]]" >&2
    exit 2
fi
folder=$1
ranks=${2:-2}
shift $(($# < 2 ? 1 : 2))

for tool in mpicc.openmpi mpirun.openmpi eztrace; do
    if ! command -v "$tool" >/dev/null; then
        echo "$0: $tool is missing; install libopenmpi-dev, openmpi-bin and eztrace" >&2
        exit 77
    fi
done
if [ -e "$folder/phases_trace" ]; then
    echo "$0: $folder/phases_trace exists; remove it or give another folder" >&2
    exit 1
fi

mkdir -p -- "$folder"
mpicc.openmpi -std=c11 -O2 -o "$folder/phases" "$(dirname -- "$0")/phases.c"

# Messages go through shared memory, and the launcher keeps to the loopback interface.
(
    cd -- "$folder"
    mpirun.openmpi --allow-run-as-root --oversubscribe --host "localhost:$ranks" \
        --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo -n "$ranks" \
        eztrace -t openmpi -o . ./phases "$@" >&2
)
echo "$folder/phases_trace/eztrace_log.otf2"
