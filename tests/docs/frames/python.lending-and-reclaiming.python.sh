# shellcheck shell=bash
cat start.py sample - <<'END' | /usr/bin/python3 -B
assert device.queue.read_buffer(buffer).cast("i").tolist() == [101, 102, 103, 104]
END
