# Runs the verifier, and at once prints each reward file after its name, with a NUL before and after the name.
/tests/test.sh >/logs/verifier/test-stdout.txt 2>&1
status=$?
for name in reward.json reward.txt; do
  [ -f /logs/verifier/$name ] || continue
  printf '\0%s\0' $name
  head -c 100000 /logs/verifier/$name
done
exit $status
