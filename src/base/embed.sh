#!/bin/sh
# Prints the C definition of bl_embedded_files for the files that are named.
set -eu

echo '#include "base/embedded.h"'
number=0
for file; do
    echo "static const unsigned char text$((number += 1))[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done
echo 'const bl_embedded_file bl_embedded_files[] = {'
number=0
for file; do
    echo "{\"${file##*/}\", (const char *)text$((number += 1))},"
done
echo '{0, 0}};'
