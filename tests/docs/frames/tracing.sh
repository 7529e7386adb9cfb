# shellcheck shell=bash
cc examples/slow_kernel.c -lskua -o slow_kernel
