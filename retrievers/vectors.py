"""Nearest unit vectors in FAISS: exactly among a few, and through clusters among many."""

import math
import threading
from functools import cache
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Ids = NDArray[np.int64]
_PROBES = 128
TRAINED_ON = 40  # Vectors for each cluster.
GPU_WORKSPACE_BYTES = 2**26  # Ample for one query at a time. Left alone, FAISS takes up to 1.5 GiB.
_GPU_TURN = threading.RLock()  # FAISS's GPU resources are not thread-safe, even between indexes.


class ExactIndex:
    """It holds a scope's vectors and no others, for FAISS on a GPU accepts a filter and ignores it."""

    def __init__(self, ids: Ids, vectors: Vectors, device: str = "cpu") -> None:
        self._ids = ids
        self._index: Any = faiss.IndexFlatIP(vectors.shape[1])
        self._index.add(vectors)
        if device.startswith("cuda") and faiss.get_num_gpus():
            self._index = _GpuIndex(self._index, int(device.partition(":")[2] or 0))

    def search(self, query: Vectors, depth: int) -> dict[int, float]:
        """Cosines by id, best first."""
        scores, places = (each[0] for each in self._index.search(query[None], depth))
        return dict(zip(self._ids[places[places >= 0]].tolist(), scores[places >= 0].tolist(), strict=True))


class ClusteredIndex:
    """Inverted lists at a byte a dimension. With root-N clusters, ten times the vectors take three times as long."""

    def __init__(self, index: Any) -> None:
        self._index = index

    @classmethod
    def trained(cls, sample: Vectors, clusters: int) -> "ClusteredIndex":
        index: Any = faiss.index_factory(sample.shape[1], f"IVF{clusters},SQ8", faiss.METRIC_INNER_PRODUCT)
        index.cp.min_points_per_centroid = 1
        index.train(np.resize(sample, (max(len(sample), clusters), sample.shape[1])))  # FAISS needs one for each.
        return cls(index)

    @classmethod
    def restored(cls, serialized: bytes) -> "ClusteredIndex":
        return cls(faiss.deserialize_index(np.frombuffer(serialized, np.uint8)))

    def serialized(self) -> bytes:
        return bytes(faiss.serialize_index(self._index).tobytes())

    @property
    def clusters(self) -> int:
        return int(self._index.nlist)

    def encode(self, vectors: Vectors) -> NDArray[np.uint8]:
        """Each vector's cluster and bytes, to be stored and added."""
        return np.asarray(self._index.sa_encode(vectors))

    def add(self, ids: Ids, codes: NDArray[np.uint8]) -> None:
        self._index.add_sa_codes(codes.reshape(len(ids), self._index.sa_code_size()), ids)

    def search(self, query: Vectors, allowed: NDArray[np.bool_], depth: int) -> dict[int, float]:
        """Under a filter more clusters are probed, so that as many vectors are compared."""
        bitmap = np.packbits(allowed, bitorder="little")  # FAISS borrows this; it must outlive the search.
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        parameters = faiss.SearchParametersIVF()
        share = np.count_nonzero(allowed) / max(self._index.ntotal, 1)
        parameters.sel = selector
        parameters.nprobe = min(math.ceil(_PROBES / min(share, 1)), self.clusters)
        scores, ids = (each[0] for each in self._index.search(query[None], depth, params=parameters))
        return dict(zip(ids[ids >= 0].tolist(), scores[ids >= 0].tolist(), strict=True))


class _GpuIndex:
    def __init__(self, index: Any, gpu: int) -> None:
        with _GPU_TURN:
            self._index: Any = faiss.index_cpu_to_gpu(_gpu_resources(), gpu, index)

    def search(self, queries: Vectors, depth: int) -> Any:
        with _GPU_TURN:
            return self._index.search(queries, depth)

    def __del__(self) -> None:
        with _GPU_TURN:  # Freeing goes through the resources too.
            self._index = None


@cache
def _gpu_resources() -> Any:
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(GPU_WORKSPACE_BYTES)
    return resources
