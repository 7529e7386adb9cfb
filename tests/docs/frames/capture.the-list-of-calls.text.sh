# shellcheck shell=bash
skua replay --list compute.skua
