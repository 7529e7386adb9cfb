# shellcheck shell=bash
cat message
