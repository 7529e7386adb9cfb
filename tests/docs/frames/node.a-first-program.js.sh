# shellcheck shell=bash
cp sample sample.mjs
SKUA_TRACE=trace.json node sample.mjs | grep -x 42
skua trace trace.json | grep -x 'Submits: 1'
