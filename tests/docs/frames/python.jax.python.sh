# shellcheck shell=bash
cat start.py sample - <<'END' | /usr/bin/python3 -B
assert device.queue.read_buffer(buffer).cast("i").tolist() == [2, 4, 6, 8]
END
