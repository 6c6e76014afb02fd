# The scripts for exec run in any POSIX shell. A row is its fields, each ended by a NUL, then the mark in $1 and a NUL.
export LC_ALL=C
mark=$1
shift
row() { printf '%s\0' "$@" "$mark"; }
