#!/bin/sh
cat >/app/backup.sh <<'END'
#!/bin/sh
[ -d "$1" ] || { echo "$1 does not exist" >&2; exit 1; }
mkdir -p "$2" && cp -Rp "$1/." "$2"
END
