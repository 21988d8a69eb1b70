# Bash completion for heddle. The program works out the candidates, so this script never changes
# with its commands. The first line of the answer says which paths to offer as well.

_heddle() {
  local program=${1/#\~\//$HOME/} word=$2 answer paths=()
  mapfile -t answer < <("$program" complete "${COMP_LINE:0:COMP_POINT}" "$word" 2>/dev/null)
  COMPREPLY=("${answer[@]:1}")
  case ${answer[0]-} in
    files) mapfile -t paths < <(compgen -f -- "$word") ;;
    folders) mapfile -t paths < <(compgen -d -- "$word") ;;
    programs) mapfile -t paths < <(compgen -f -c -- "$word") ;;
  esac
  COMPREPLY+=("${paths[@]}")
  # compopt fails unless a person has pressed Tab.
  if ((${#paths[@]})); then
    compopt -o filenames 2>/dev/null
  elif [[ ${COMPREPLY[0]-} == *= ]]; then
    compopt -o nospace 2>/dev/null
  fi
  return 0
}
complete -F _heddle heddle
