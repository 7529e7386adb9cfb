# shellcheck shell=bash
skua trace --top 2 tests/trace/version1.json
