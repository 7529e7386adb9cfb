# shellcheck shell=bash
skua trace tests/trace/version2.json
skua trace tests/trace/version2_dispatches.json
