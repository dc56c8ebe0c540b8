#!/usr/bin/env bash
# As make.sh, for output folders with a past: nights-N.tar.xz.
set -euo pipefail
[ $# = 2 ] || { echo "usage: $0 N FOLDER" >&2; exit 2; }
here="$(cd "$(dirname "$0")" && pwd)"

put() { for id in $(seq "$2" "$3"); do echo "{\"id\": \"$id\", \"text\": \"第${id}篇\"}"; done >"in/$1"; }
ingest() { titlecore ingest in --output-format jsonl --workers 1 --split-bytes 1000 "$@"; }
night() { ingest -o plain; ingest -o dedup --dedup; }

mkdir "$2" "$2/in"
cd "$2"
put long.jsonl 1 100
put gone.jsonl 101 110
put first-name.jsonl 111 120
put packed.jsonl 121 130 && gzip in/packed.jsonl
put repeats.jsonl 91 100
night
rm in/gone.jsonl
mv in/first-name.jsonl in/moved.jsonl
night
# A job that a limit on the size of files stops in the middle of long.jsonl.
mkdir more && cp in/long.jsonl more
printf '{"id": "long", "text": "%s"}\n' "$(seq -s ' ' 20000)" >>more/long.jsonl
! prlimit --fsize=100000 titlecore ingest more -o stopped --output-format jsonl --workers 1 --split-bytes 1000
tar --owner=0 --group=0 --numeric-owner --exclude=lock -cJf "$here/nights-$1.tar.xz" -- *
