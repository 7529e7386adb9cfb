# shellcheck shell=bash
cc examples/planted_bug.c -lskua -o planted_bug
cc examples/slow_kernel.c -lskua -o slow_kernel
