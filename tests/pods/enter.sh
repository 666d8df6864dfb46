#!/bin/sh
# Furnishes the private namespaces that `npm run test:pods` has made, then runs its arguments in them.
set -eu
[ $$ -eq 1 ] || { echo "Run this through: npm run test:pods" >&2; exit 2; }

cover() {
  file=$(mktemp)
  printf '%s\n' "$2" >"$file"
  mount --bind "$file" "$1"
}

mkdir -p /tmp/.X11-unix
for folder in /run /var/log /var/lib /tmp/.X11-unix; do mount -t tmpfs tmpfs "$folder"; done
mkdir /var/lib/xkb

hostname node1
ip link set lo up
ip address add 10.99.0.1/32 dev lo
cover /etc/hosts '127.0.0.1 localhost
10.99.0.1 node1'

# The kubelet writes these machine-wide unless they hold its values already.
cover /proc/sys/vm/overcommit_memory 1
cover /proc/sys/vm/panic_on_oom 0
cover /proc/sys/kernel/panic 10
cover /proc/sys/kernel/panic_on_oops 1
cover /proc/sys/kernel/keys/root_maxkeys 1000000
cover /proc/sys/kernel/keys/root_maxbytes 25000000

# Nothing may leave the caller's memory cgroup, and with it the caller's limit.
mount -o remount,bind,ro /sys/fs/cgroup/memory
mount --make-rshared /

# The shell stays as process 1, which reaps the containers' orphans.
"$@"
