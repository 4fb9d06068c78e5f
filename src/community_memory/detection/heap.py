"""Give freed memory back to the system before a step that needs a great deal."""

import ctypes


def trim_heap() -> None:
    """glibc otherwise keeps the space of NumPy's temporary arrays. Elsewhere this does nothing."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(ctypes.c_size_t(0))
