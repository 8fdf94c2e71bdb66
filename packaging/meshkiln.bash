# Completes meshkiln's commands and options from its help, so that they match the program.
# shellcheck shell=bash

_meshkiln()
{
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 words help converter
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $previous == help ]]; then
        words=$("$program" --help 2>/dev/null |
            sed -n '/^Commands:/,/^$/s/^  \([a-z0-9-]*\) .*/\1/p')
        ((COMP_CWORD == 1)) && words+=" help --help --version"
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
        return
    fi

    # Bash splits --name=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
    if [[ ${COMP_WORDS[1]} == batch ]]; then
        # It passes other options on to the command that makes its format, and takes no depfile.
        converter=convert
        [[ "${COMP_WORDS[*],,} " =~ \ --to[\ =]+(png|gif|mp4|webm)\  ]] && converter=render
        [[ "${COMP_WORDS[*],,} " =~ \ --to[\ =]+(svg|jgr)\  ]] && converter=draw
        help+=$'\n'$("$program" $converter --help 2>/dev/null | grep -v '^ *--depfile ')
    fi
    if [[ $word == -* ]]; then
        words=$(sed -n '/^Options:/,/^$/s/^ *\(-., \)\{0,1\}\(--[a-z0-9-]*\) .*/\2/p' <<<"$help" |
            sort -u)
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    elif [[ $previous == --* && $help == *" $previous DIR "* ]]; then
        compopt -o filenames +o default 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -d -- "$word")
    elif [[ $previous == --to && ${COMP_WORDS[1]} =~ ^(convert|batch)$ ]]; then
        words=$("$program" --version | sed -n 's/^Writes://p')
        [[ ${COMP_WORDS[1]} == batch ]] && words+=" png gif mp4 webm svg jgr"
        mapfile -t COMPREPLY < <(compgen -W "${words//,/}" -- "$word")
    elif [[ $previous == --* && $help == *" $previous "* ]]; then
        case $previous in
        --alpha) words='opaque mask blend' ;;
        --edges) words='none creases all' ;;
        --root-motion) words='keep in-place root' ;;
        --texture-format) words='webp jpeg png' ;;
        *) return ;;
        esac
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    fi
}

complete -o default -F _meshkiln meshkiln
