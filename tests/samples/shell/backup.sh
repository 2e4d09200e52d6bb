#!/bin/sh
set -eu

TARGET=/srv/backups
KEEP_DAYS=21

# Write one dated archive
archive() {
    tar -czf "$TARGET/$1-$(date +%F).tgz" \
        --exclude='*.tmp' "/home/$1"
}

prune() {
    find "$TARGET" -mtime +"$KEEP_DAYS" -delete
}

for user in amara lucia sean; do
    archive "$user"
done

case "${1:-}" in
    --prune) prune ;;
    *) echo "kept everything" ;;
esac
