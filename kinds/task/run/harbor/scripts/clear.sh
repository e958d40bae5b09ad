# Removes the rewards and /tests, be they files, folders or links, and makes the working directory $1 if it is gone.
for folder in /logs /logs/verifier; do
  [ -d $folder ] && [ ! -L $folder ] || rm -f $folder
done
for file in /logs/verifier/*; do
  [ ! -L "$file" ] || rm -f "$file"
done
rm -rf /tests /logs/verifier/reward.txt /logs/verifier/reward.json /logs/verifier/test-stdout.txt 2>/dev/null
mkdir -p "$1" /tests /logs/verifier && chmod a+rx /logs && chmod 777 /logs/verifier
