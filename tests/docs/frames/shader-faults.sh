# shellcheck shell=bash
cc examples/planted_bug.c -lskua -o planted_bug
