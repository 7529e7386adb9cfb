# shellcheck shell=bash
cat start.py sample | /usr/bin/python3 -B | grep -x '1048576 2 weights'
