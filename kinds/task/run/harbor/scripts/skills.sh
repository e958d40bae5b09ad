# Prints the path and the front matter of each skill in the folder $1.
for file in "$1"/*/SKILL.md; do
  [ -f "$file" ] && echo "$file" && sed -n '1{/^---/!q;d;};/^---/q;s/^/  /p' "$file"
done
exit 0
