#compdef meshkiln
# Completes meshkiln's commands and options from its help, so that they match the program.

local program=${~words[1]} line name action help converter MATCH MBEGIN MEND
local -a specs seen match mbegin mend

if ((CURRENT == 2)) || [[ $CURRENT == 3 && $words[2] == help ]]; then
    for line in ${(f)"$($program --help 2>/dev/null)"}; do
        [[ $line =~ '^  ([a-z0-9-]+) +(.*)' && $match[1] != meshkiln ]] &&
            specs+=("$match[1]:$match[2]")
    done
    ((CURRENT == 2)) &&
        specs+=('help:describe a command' '--help:list the commands' '--version:say what is built in')
    _describe command specs
    return
fi

help=$($program $words[2] --help 2>/dev/null)
if [[ $words[2] == batch ]]; then
    # It passes other options on to the command that makes its format, and takes no depfile.
    converter=convert seen=(--depfile)
    [[ "${(L)words} " =~ ' --to[ =](png|gif|mp4|webm) ' ]] && converter=render
    [[ "${(L)words} " =~ ' --to[ =](svg|jgr) ' ]] && converter=draw
    help+=$'\n'$($program $converter --help 2>/dev/null)
fi

for line in ${(f)help}; do
    [[ $line =~ '^ +((-.), )?(--[a-z0-9-]+)( ([[A-Z][^ a-wyz]*))? +(.*)' ]] || continue
    ((${seen[(Ie)$match[3]]})) && continue
    seen+=($match[3])
    case $match[5] in
    '') action= ;;
    FILE) action=:file:_files ;;
    DIR) action=':folder:_files -/' ;;
    *) action=":${match[5]//:/\\:}: " ;;
    esac
    case $match[3] in
    --alpha) action=':mode:(opaque mask blend)' ;;
    --edges) action=':mode:(none creases all)' ;;
    --root-motion) action=':mode:(keep in-place root)' ;;
    --texture-format) action=':format:(webp jpeg png)' ;;
    esac
    if [[ $match[3] == --to && $words[2] == (convert|batch) ]]; then
        action=$($program --version | sed -n '/^Writes:/{s///;s/,//g;p;}')
        [[ $words[2] == batch ]] && action+=' png gif mp4 webm svg jgr'
        action=":format:($action)"
    fi
    for name in $match[2] $match[3]${action:+=}; do
        specs+=("*${name}[${match[6]//(#m)[\]\[:]/\\$MATCH}]$action")
    done
done

shift words
((CURRENT--))
_arguments -S $specs '*:model:_files'
