# Prints the files at the path $1, which is relative to /. The other arguments are tar's --exclude flags.
path=$1
shift
[ -e "/$path" ] || exit 0
cd / && tar -c "$@" -f - "$path" | tar -tf - | while IFS= read -r file; do
  [ -f "$file" ] || continue
  echo "==> /$file ($(wc -c <"$file") bytes) <=="
  # A binary file is only named.
  [ "$(head -c 8000 "$file" | tr -cd '\000' | wc -c)" -gt 0 ] || head -c 64000 "$file"
done
