# shellcheck shell=bash
cp sample hello.py
/usr/bin/python3 -B hello.py | grep '^Hello from .'
