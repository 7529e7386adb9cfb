# shellcheck shell=bash
cp sample start.py
/usr/bin/python3 -B start.py
