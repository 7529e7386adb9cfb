# shellcheck shell=bash
# The installed wheel, on the imitation of wgpu-py. NumPy stands in for PyTorch and JAX, with which
# bindings/python/tests makes the same calls.
wheel=$("$ROOT/scripts/pack_wheel.py" "$BUILD/compat/libwgpu_native.so" .)
python3 -m zipfile --extract "$wheel" .
ln -s "$ROOT/bindings/python/tests/imitation/wgpu" .
echo 'from numpy import asarray as from_dlpack' >torch.py
echo 'import torch as dlpack' >jax.py
