# Succeeds for a command that the engine should see though no workflow runs. It decides nothing, and errs towards yes.
. "$root/hooks/launch/names.sh"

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

{ names '[Gg][Ii][Tt]' && ! only_reads_git; } || names gh glab hub gt bfg swarm discard_changes || removes_git
