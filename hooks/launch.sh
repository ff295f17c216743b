#!/bin/sh
# Starts Node only for an event that can matter. Exit 2 blocks, so it is used on purpose and nowhere else.
kind=$1
root=${0%/*}/..
state=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/agent-swarm/.state
session=$state/sessions/$CLAUDE_CODE_SESSION_ID

# `swarm doctor` reads this file's time.
true 2>/dev/null >"$state/last-hook"

active=
[ -e "$session/session.json" ] && [ ! -e "$session/ended" ] && active=yes
# Without the id in the environment, only the engine can tell.
idle=
[ -z "$active" ] && [ -n "$CLAUDE_CODE_SESSION_ID" ] && idle=yes

if [ ! -e "$root/dist/hook.cjs" ]; then
  case $kind in start | command)
    echo '{"systemMessage":"agent-swarm is not built, so it enforces nothing. Run `npm run setup` in its folder."}' ;;
  esac
  exit 0
fi

case $idle:$kind in
yes:tool | yes:event) exit 0 ;;
yes:start) [ -d "$state/sessions" ] || { mkdir -p "$state" 2>/dev/null; exit 0; } ;;
esac

if command -v timeout >/dev/null && [ -z "$WINDIR" ]; then input=$(timeout 5 cat); else input=$(cat); fi

if [ "$idle:$kind" = yes:shell ]; then
  case $input in
  *'"tool_input"'*git* | *'"tool_input"'*swarm* | *'"tool_input"'*'gh '* | *ExitWorktree*) ;;
  *) exit 0 ;;
  esac
fi

printf '%s' "$input" | node "$root/dist/hook.cjs" && exit 0

# Node is missing or has crashed.
case $active:$kind:$input in
yes:command:*'"agent-swarm:stop"'*)
  true >"$session/ended" && echo 'The workflow is stopped, and its rules no longer apply.' >&2
  exit 2
  ;;
*:command:*)
  echo '[hook.failed] The agent-swarm hook could not run. It needs Node 20.16 or later on the PATH.' >&2
  exit 2
  ;;
*SubagentHandback*) ;;
yes:shell:* | yes:tool:* | yes:own:*)
  echo '[hook.failed] The agent-swarm hook could not run, so this call is blocked. It needs Node 20.16 or later on the PATH.
Ask the person to run `swarm doctor` in their terminal, or to end the workflow with /agent-swarm:stop.' >&2
  exit 2
  ;;
esac
exit 1
