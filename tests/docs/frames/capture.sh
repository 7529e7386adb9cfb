# shellcheck shell=bash
cc examples/compute.c -lskua -o compute
