#!/bin/sh
# Starts Node only for an event that can matter. Exit 2 blocks, so it is used on purpose and nowhere else.
# Every tool call pays for this script: the client's own shell sources it, and the common paths use built-ins alone.
# Its arguments are the kind of event, the plugin's folder, and `long` where the input tends to be.
kind=$1
root=${2:-${0%/*}/..}
state=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/agent-swarm/.state
session=$state/sessions/$CLAUDE_CODE_SESSION_ID

# `swarm doctor` reads this file's time.
true 2>/dev/null >"$state/last-hook"

if [ ! -e "$root/dist/hook.cjs" ]; then
  case $kind in start | command)
    echo '{"systemMessage":"agent-swarm is not built, so it enforces nothing. Run `npm run setup` in its folder."}' ;;
  esac
  exit 0
fi

if [ -z "$CLAUDE_CODE_SESSION_ID" ]; then
  # Without the id in the environment, only the engine can tell.
  mode=unknown
elif [ -e "$session/session.json" ] && [ ! -e "$session/ended" ]; then
  mode=active
else
  mode=idle
fi

case $mode:$kind in
idle:tool | idle:agent | idle:event) exit 0 ;;
idle:start) [ -d "$state/sessions" ] || { (umask 077 && mkdir -p "$state") 2>/dev/null; exit 0; } ;;
esac

# macOS has no `timeout`, and Windows has another of that name.
if [ -n "$WINDIR" ]; then limit=/usr/bin/timeout; else limit=timeout; fi
if [ "${AGENT_SWARM_LINE_CLIENT:-none}" = "$CLAUDE_PID" ]; then
  # The mod vouches that this client sends one whole line, so there is no waiting for the input to close.
  # `read` takes a byte at a time, which beats starting a process only for a short line.
  case $kind:$3 in shell: | tool: | own:) read -r input ;; *) input=$(LC_ALL=C exec head -n 1) ;; esac
# From any other, the input is as much as comes in 5 seconds.
elif command -v $limit >/dev/null; then
  input=$(LC_ALL=C exec $limit 5 cat)
else
  input=$(
    exec 3<&0 2>/dev/null
    cat <&3 &
    reader=$!
    { sleep 5 && kill $reader; } >/dev/null 3<&- &
    wait $reader
    kill $!
  )
fi

# Whether the call names one of these programs as a word. In JSON a word may also follow `\n`, `\t` or `\r`.
names() {
  for program; do
    case $input in
    *'"tool_input"'*[!A-Za-z0-9_.]$program[!A-Za-z0-9_/]* | *'"tool_input"'*\\[ntr]$program[!A-Za-z0-9_/]*) return 0 ;;
    esac
  done
  return 1
}

# Whether the call may take away `.git` or its hooks without running git.
removes_git() {
  case $input in
  *'"tool_input"'*.git[!A-Za-z]* | *' .*'* | *' .['*) names rm mv find chmod unlink rimraf trash Remove-Item && return ;;
  esac
  case $input in
  *'"tool_input"'*.git/hooks*) ;;
  *commit-hooks* | *'pre-commit uninstall'* | *'prek uninstall'* | *'lefthook uninstall'* | *'husky uninstall'*) ;;
  *) return 1 ;;
  esac
}

# Whether each `git` in a short command goes on with a subcommand that only reads.
only_reads_git() {
  case $input in *'"tool_input":{"command":"'*) [ ${#input} -lt 4000 ] || return 1 ;; *) return 1 ;; esac
  rest=${input#*'"tool_input":{"command":"'}
  rest=${rest%%'","'*}
  rest=${rest%%'"},"'*}
  while :; do
    case $rest in *[Gg][Ii][Tt]*) rest=${rest#*[Gg][Ii][Tt]} ;; *) return 0 ;; esac
    case ${rest%%[\;\|\&\)\\]*}' ' in
    ' status '* | ' diff '* | ' log '* | ' show '* | ' blame '* | ' rev-parse '* | ' ls-files '*) ;;
    *) return 1 ;;
    esac
  done
}

if [ $mode:$kind = idle:shell ]; then
  { names '[Gg][Ii][Tt]' && ! only_reads_git; } || names gh glab hub gt bfg swarm discard_changes || removes_git || exit 0
fi

# Hands the event to the resident child, and prints its receipt. src/live/desk.ts is the other side.
consult() {
  desk=$state/desks/$CLAUDE_PID-$CLAUDE_CODE_SESSION_ID
  read -r child bells <"$desk/sign" && [ -O "$bells" ] && kill -0 "$child" || return 1
  slot=0
  until [ -p "$bells/$slot" ] || return 1; true >"$desk/$slot"; do slot=$((slot + 1)); done
  printf '%s %s\n' $$ "$input" >>"$desk/$slot" || { rm -f "$desk/$slot"; return 1; }
  kill -s URG "$child"
  # Opening a pipe waits for its other end, unless this shell holds that end for the moment.
  {
    exec 3<&-
    until read -r reply <"$desk/$slot-$$"; do read -r _ <&4 || return 1; done
  } 3<>"$bells/$slot" 4<"$bells/$slot" || return 1
  [ "$reply" != - ] && printf '%s' "$reply"
}

# A typed command may run the gates, which would hold up every other call.
case $mode:$kind in active:command | active:start) ;; active:*)
  # No file is overwritten meanwhile, so two launchers cannot take one slot.
  set -C
  consult 2>/dev/null && exit 0
  set +C
  ;;
esac

# Node reads these certificates as it starts, and judging a call needs no network.
case $kind in shell | tool | agent | own) unset NODE_EXTRA_CA_CERTS ;; esac
# The argument only picks the compiled code to start from: events that run different code each have their own.
profile=$kind-$mode
case $input in *'"agent_id":'*) profile=$profile-agent ;; esac
case $kind:$input in
event:*'"tool_response":'*) profile=$profile-result ;;
event:*'"stop_hook_active":'*) profile=$profile-stop ;;
shell:*swarm*) names swarm && profile=$profile-swarm ;;
tool:*'"tool_name":"AskUserQuestion"'*) profile=question ;;
tool:*'"tool_name":"Read"'*) profile=$profile-read ;;
esac

# The common calls try a lean bundle, and spare V8 its hashing and early collections. tools/lean-plugins.ts has more.
status=9
case $profile in *-swarm) ;; shell-* | tool-*)
  if [ $mode = active ]; then checked=$session/checked; else checked=; fi
  printf '%s' "$input" | node --no-rehash-snapshot --min-semi-space-size=4 "$root/dist/hook-$kind.cjs" "$profile" "$checked"
  status=$?
  ;;
esac
[ $status = 0 ] && exit 0
[ $status = 9 ] && printf '%s' "$input" | node "$root/dist/hook.cjs" "$profile" && exit 0

# Node is missing or has crashed. In case damaged compiled code is the cause, the next call starts without it.
rm -rf "$state/compiled" 2>/dev/null
case $mode:$kind:$input in
active:command:*'"agent-swarm:stop"'*)
  true >"$session/ended" && echo 'The workflow is stopped, and its rules no longer apply.' >&2
  exit 2
  ;;
*:command:*)
  echo '[hook.failed] The agent-swarm hook could not run. It needs Node 20.16 or later on the PATH.' >&2
  exit 2
  ;;
active:tool:*'"tool_name":"SubagentHandback"'*) ;;
active:shell:* | active:tool:* | active:agent:* | active:own:*)
  echo '[hook.failed] The agent-swarm hook could not run, so this call is blocked. It needs Node 20.16 or later on the PATH.
Ask the person to run `swarm doctor` in their terminal, or to end the workflow with /agent-swarm:stop.' >&2
  exit 2
  ;;
esac
exit 1
