#!/bin/sh
exec /opt/python/bin/python -c 'import sys, urllib.request as r
try: print(r.urlopen(sys.argv[1]).read().decode())
except OSError as error: print(error)' "$1"
