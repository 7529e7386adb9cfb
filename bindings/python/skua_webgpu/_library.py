"""Makes wgpu-py load the library in this package, which is Skua's drop-in for wgpu-native.

wgpu-py loads its library once, when its back end is first imported, from WGPU_LIB_PATH. The
variable stays set, so that the program's child processes are on Skua too.
"""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

_BACK_END = "wgpu.backends.wgpu_native"
# The first that speaks the stable ABI of webgpu.h.
_OLDEST_WGPU_PY = (0, 32)

library_path = Path(__file__).resolve().with_name("libwgpu_native.so")


def _refusal(sentence: str) -> ImportError:
    # With the package's name in the error, `python -m` prints it without a traceback.
    return ImportError(sentence, name=__package__)


def _require_wgpu_py() -> None:
    oldest = ".".join(map(str, _OLDEST_WGPU_PY))
    need = f"Skua needs wgpu-py {oldest} or later"
    cure = f"run: pip install 'wgpu>={oldest}'"
    if importlib.util.find_spec("wgpu") is None:
        raise _refusal(f"{need}, which is not installed; {cure}")
    import wgpu
    if wgpu.version_info[:2] < _OLDEST_WGPU_PY:
        raise _refusal(f"{need}, but this is {wgpu.__version__}; {cure}")


def _load_back_end() -> ModuleType:
    if not library_path.exists():
        raise _refusal(f"{library_path.parent} has no library; install Skua's wheel, or run pip "
                       "install in the root of its repository")
    _require_wgpu_py()
    loaded = sys.modules.get(_BACK_END)
    if loaded and Path(loaded.lib_path).resolve() != library_path:
        raise _refusal(f"wgpu-py has already loaded {loaded.lib_path}; import skua_webgpu before "
                       "wgpu, pygfx and fastplotlib, or run: python -m skua_webgpu SCRIPT")
    os.environ["WGPU_LIB_PATH"] = str(library_path)
    return importlib.import_module(_BACK_END)


back_end = _load_back_end()
