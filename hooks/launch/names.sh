# Whether the call names one of these programs as a word. In JSON a word may also follow `\n`, `\t` or `\r`.
names() {
  for program; do
    case $input in
    *'"tool_input"'*[!A-Za-z0-9_.]$program[!A-Za-z0-9_/]* | *'"tool_input"'*\\[ntr]$program[!A-Za-z0-9_/]*) return 0 ;;
    esac
  done
  return 1
}
