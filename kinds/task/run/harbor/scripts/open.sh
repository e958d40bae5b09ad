# Makes the folders that Harbor's tasks expect, and the working directory $1. Prints the free kibibytes there.
command -v tar >/dev/null || { echo "the image has no tar" >&2; exit 1; }
mkdir -p "$1" /logs/agent /logs/artifacts /logs/verifier && chmod 777 /logs/agent /logs/artifacts /logs/verifier || exit
df -Pk "$1" 2>/dev/null | { read -r _; read -r _ _ _ free _; echo "$free"; }
