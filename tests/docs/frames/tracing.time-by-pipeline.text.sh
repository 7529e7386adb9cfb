# shellcheck shell=bash
skua trace tests/trace/version2_dispatches.json
