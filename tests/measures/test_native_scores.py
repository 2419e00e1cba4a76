import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from types import SimpleNamespace

import numpy as np

from copulanet.measures.scores import native


def test_threads_that_link_at_once_keep_the_arrays_whose_addresses_they_hold(monkeypatch):
    monkeypatch.setattr(native, "c_function", lambda *_: SimpleNamespace(address=0))
    alive, together = weakref.WeakValueDictionary(), Barrier(2, timeout=30)

    def arrays():
        array = np.zeros(3)
        alive[array.ctypes.data] = array
        together.wait()
        return [array]

    def is_alive(fit):
        with native.calling(fit) as call:
            together.wait()
            found = call.arrays.item() in alive
            together.wait()
            return found

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(is_alive, [native.NativeFit(None, None, arrays)] * 2))
