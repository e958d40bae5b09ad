#!/bin/sh
# Gives a node's new namespaces a network of their own, and a file system that holds the system's
# programs and nothing of the user's: an agent can mount any path of its node into a pod.
# Arguments: an empty folder, the owner of the node's files, its address, then SOURCE TARGET pairs.
set -eu
root=$1 owner=$2 address=$3
shift 3

ip link set lo up
ip link add eth0 type veth peer name nowhere
ip address add "$address/24" dev eth0
ip link set nowhere up
ip link set eth0 up
# It leads nowhere, but a packet for a service must have a route before it can be rewritten.
ip route add default via "${address%.*}.1"

mount -t tmpfs -o mode=755 node "$root"
cd "$root"
mkdir -p dev/shm etc old proc programs run sys tmp usr var/lib var/log
ln -s ../run var/run
ln -s /proc/self/fd dev/fd
printf '127.0.0.1 localhost\n%s node\n' "$address" >etc/hosts
echo 'root:x:0:0::/:/bin/sh' >etc/passwd
echo 'root:x:0:' >etc/group
tr -d - </proc/sys/kernel/random/uuid >etc/machine-id
touch etc/resolv.conf

for path in /bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share \
  /etc/alternatives /etc/ld.so.cache /etc/os-release /etc/protocols /etc/ssl/certs /etc/pki /etc/ca-certificates \
  /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /sys; do
  if [ -L "$path" ] && [ -d "$path" ]; then cp -P --parents "$path" .
  elif [ -e "$path" ]; then set -- "$@" "$path" "$path"
  fi
done

each_pair() {
  action=$1
  shift
  while [ $# -gt 0 ]; do "$action" "$1" ".$2"; shift 2; done
}
make_point() { if [ -d "$1" ]; then mkdir -p "$2"; else mkdir -p "${2%/*}"; : >"$2"; fi; }
show() { mount --rbind "$1" "$2"; }

each_pair make_point "$@"
chown -hR "$owner:$owner" .
each_pair show "$@"
mount -t proc proc proc
pivot_root . old
umount -l /old

# Only the node's own file system, its state and the devices stay writable.
while read -r _ point _; do
  case $point in
    /sys | /sys/* | /programs/* | /cni | /usr/* | /etc/* | /bin | /sbin | /lib | /lib64)
      mount -o remount,bind,ro "$point"
      ;;
  esac
done <<EOF
$(cat /proc/mounts)
EOF
mount --make-rshared /
