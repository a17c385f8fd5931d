ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_FILE_OFFSET_BITS=64 \
	-I$(srcdir) -I$(srcdir)/src $(DEPS_CFLAGS) $(OTF2_CFLAGS)
# Fused multiply-add would make distances at exactly eps differ between machines.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -ffp-contract=off -fvisibility=hidden $(OPENMP_CFLAGS)

# Everything but the command line. The program and the tests link it statically.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(DEPS_LIBS) $(OTF2_LIBS) -lm

bin_PROGRAMS = burstline
burstline_LDADD = libcore.la

check_PROGRAMS =
check_LTLIBRARIES =
TESTS = $(check_PROGRAMS)
EXTRA_DIST = LICENSE README.md bootstrap docs
BUILT_SOURCES =
CLEANFILES =

include algorithms/files.am
include src/base/files.am
include src/collection/files.am
include src/model/files.am
include src/read/files.am
include src/read/otf2/files.am
include src/read/table/files.am
include src/analysis/files.am
include src/store/files.am
include src/report/files.am
include src/cli/files.am
include src/rewrite/files.am
include tests/files.am
