# shellcheck shell=bash
SKUA_SHADER_FAULTS=1 ./planted_bug
