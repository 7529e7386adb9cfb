# shellcheck shell=bash
skua trace --top 2 tests/trace/version2.json
