# shellcheck shell=bash
cat tests/cts/expectations.txt
