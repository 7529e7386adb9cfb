# shellcheck shell=bash
skua replay --list compute.skua | cut --characters=6-
