#!/usr/bin/env bash
# Runs one gridhunt command on a Redis, a coordinator and a worker that exist only for it:
#     deploy/local-cluster.sh search sums 8x8 --cold --time 15s
set -euo pipefail

fail() {
  echo "local-cluster: $*" >&2
  exit 2
}

[ $# -gt 0 ] || fail "give a gridhunt command, such as: search sums 8x8"
for program in gridhunt redis-server python3; do
  command -v "$program" >/dev/null || fail "$program is not on PATH"
done

logs=$(mktemp -d)
started=() # newest first, which is the order to stop them in

stop_all() {
  trap '' INT TERM HUP
  for pid in ${started[@]+"${started[@]}"}; do
    kill "$pid" 2>/dev/null || continue
    wait "$pid" 2>/dev/null || while kill -0 "$pid" 2>/dev/null; do sleep 0.1; done
  done
  rm -rf "$logs"
}
trap 'stop_all; { echo >&9; } 2>/dev/null || true' EXIT
trap 'exit 130' INT TERM HUP

# In a process group of its own, so that Ctrl-C reaches this script alone and things stop in order.
start() {
  set -m
  "$@" 9>&- &
  set +m
  started=("$!" ${started[@]+"${started[@]}"})
  { echo "$!" >&9; } 2>/dev/null || true
}

# await LOG TEXT: until the process that was started last has logged it.
await() {
  until grep -q "$2" "$logs/$1"; do
    kill -0 "${started[0]}" 2>/dev/null || fail "the $1 did not start: $(tail -n 3 "$logs/$1")"
    sleep 0.1
  done
}

# Even if this script is killed, its end of this pipe closes. An empty line says that all has been stopped.
outlive() {
  while read -r pid; do
    [ -n "$pid" ] || return 0
    started=("$pid" ${started[@]+"${started[@]}"})
  done
  stop_all
}
mkfifo "$logs/alive"
set -m
outlive <"$logs/alive" >/dev/null 2>&1 &
exec 9>"$logs/alive"
set +m

read -r port password < <(python3 -c '
import secrets, socket
with socket.create_server(("127.0.0.1", 0)) as probe:
    print(probe.getsockname()[1], secrets.token_hex(16))')
printf 'bind 127.0.0.1\nport %s\nrequirepass %s\nsave ""\ndir "%s"\n' "$port" "$password" "$logs" >"$logs/redis.conf"
export GRIDHUNT_REDIS="redis://:$password@127.0.0.1:$port/0"

start redis-server "$logs/redis.conf" >"$logs/redis" 2>&1 </dev/null
await redis "Ready to accept"
start gridhunt serve --port 0 >"$logs/coordinator" 2>&1 </dev/null
await coordinator '"event": "serving"'
link=$(sed -n 's/.*"link": "\([^"]*\)".*/\1/p' "$logs/coordinator") # it signs a browser in
start gridhunt worker >"$logs/worker" 2>&1 </dev/null
await worker "worker started"

echo "dashboard: $link" >&2
start gridhunt "$@" --coordinator "${link%/*}"
wait "${started[0]}"
