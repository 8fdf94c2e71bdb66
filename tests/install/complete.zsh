# zsh -f complete.zsh FOLDER LINE: types LINE and a tab into a shell that has the completions of
# FOLDER, and prints the words that the line then has.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; bindkey -e; echo REA''DY"
zpty -r shell output '*READY*'
zpty -w shell "$2"$'\t\C-aecho LI""NE: \C-e E""ND'
zpty -r shell output '*LINE: *END*'
zpty -d shell
print -r -- ${${output##*LINE: }%% END*}
