# shellcheck shell=bash
# It is a quotation, which the compiler's own tests run.
[[ $(tr -d ' \n' <src/wgsl/builtins.h) == *"$(tr -d ' \n' <sample)"* ]]
