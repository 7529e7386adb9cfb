# shellcheck shell=bash
skua replay compute.skua
