#!/usr/bin/env bash
# As make.sh, for an output folder and a model whose files are in groups: groups-N.tar.xz.
# The thresholds are lowered, so that a few files will do. `python` must be that of titlecore.
set -euo pipefail
[ $# = 2 ] || { echo "usage: $0 N FOLDER" >&2; exit 2; }
here="$(cd "$(dirname "$0")" && pwd)"

put() { echo "{\"id\": \"$2\", \"text\": \"第$2篇談《活着》\"}" >>"in/$1.jsonl"; }
job() {
    python -c 'import sys, pipelines.cli, titlecore.corpus.groups as groups
groups.MANY_FILES = 0
sys.exit(pipelines.cli.main(sys.argv[1:]))' "$@" --workers 1
}
night() { job ingest in -o out --output-format jsonl; job count in --model model --dictionary words.txt --keep-versions 1; }

mkdir "$2" "$2/in"
cd "$2"
echo 活着 >words.txt
for id in $(seq 20); do put "$id" "$id"; done
night
put 1 21
cp in/2.jsonl in/copy.jsonl
rm in/3.jsonl
night
tar --owner=0 --group=0 --numeric-owner --exclude=lock --exclude=.lock -cJf "$here/groups-$1.tar.xz" -- *
