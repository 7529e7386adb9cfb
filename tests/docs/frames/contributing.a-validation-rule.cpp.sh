# shellcheck shell=bash
# It is a quotation, which the library's own tests run.
[[ $(tr -d ' \n' <src/resources/sampler.cpp) == *"$(tr -d ' \n' <sample)"* ]]
