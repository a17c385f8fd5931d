#!/bin/bash
# Installs burstline from its tarball and from a clone, deletes the source, and runs the main job.
# Needs clang, and a build in build/.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Takes a source folder and options for configure.
try() {
    local source=$1 prefix=$scratch/prefix
    shift
    (cd "$source" && ./bootstrap build --prefix="$prefix" CFLAGS='-O1 -Werror' "$@" && make -C build install) >/dev/null
    cp -r "$source/experiments/samples/ddp-slow-compute" "$scratch/sample"
    cp "$source/examples/slow_ranks.c" "$scratch"
    rm -rf "$source"
    (
        cd "$scratch"
        "$prefix/bin/burstline" analyze sample -o out | grep 'slow-rank: rank 2'
        ls out/report.html out/figures/slowdown.pdf "$prefix/share/man/man1/burstline-analyze.1" \
            "$prefix/share/bash-completion/completions/burstline" "$prefix/share/doc/burstline/docs/tutorial.md" >/dev/null
        read -ra flags <<<"$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs burstline)"
        cc slow_ranks.c "${flags[@]}" -o slow_ranks
        LD_LIBRARY_PATH=$prefix/lib ./slow_ranks sample from-c | grep 'rank 2'
        rm -rf "$prefix" sample out from-c
    )
}

echo "From the tarball, with clang, without OTF2 and MPI"
make -s -C build dist distdir=burstline-tried >/dev/null
tar -xzf build/burstline-tried.tar.gz -C "$scratch"
rm build/burstline-tried.tar.gz
try "$scratch/burstline-tried" CC=clang --without-otf2 --without-mpi

echo "From a clone, with gcc"
git clone --quiet "file://$root" "$scratch/clone"
try "$scratch/clone" CC=gcc
