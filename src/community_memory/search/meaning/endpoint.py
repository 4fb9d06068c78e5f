"""A sentence model behind an OpenAI-compatible ``/embeddings`` route."""

import hashlib
from collections.abc import Sequence

import httpx2
import numpy as np
from numpy.typing import NDArray

from community_memory.errors import Unavailable
from community_memory.search.meaning.choice import AtEndpoint

#: A recall goes on by words after this long. The indexer can wait for longer.
URGENT_SECONDS = 3.0
PATIENT_SECONDS = 60.0
# The smallest limit among the common servers is that of Hugging Face's.
_TEXTS_PER_REQUEST = 32


class EndpointEncoder:
    """No error repeats the address, the key or the reply, any of which may hold a secret."""

    def __init__(self, endpoint: AtEndpoint) -> None:
        self._endpoint = endpoint
        # A name is enough, so the endpoint can move. A server that needs none has only its address.
        self.identity = hashlib.sha256((endpoint.name or endpoint.url).encode()).hexdigest()[:16]
        key = {"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
        self._client = httpx2.Client(headers=key)

    def encode(self, texts: Sequence[str], *, urgent: bool) -> NDArray[np.float32]:
        seconds = URGENT_SECONDS if urgent else PATIENT_SECONDS
        starts = range(0, len(texts), _TEXTS_PER_REQUEST)
        return np.concatenate(
            [self._ask(texts[n : n + _TEXTS_PER_REQUEST], seconds) for n in starts]
        )

    def pieces(self, word: str) -> int | None:
        return None

    def _ask(self, texts: Sequence[str], seconds: float) -> NDArray[np.float32]:
        model = {"model": self._endpoint.name} if self._endpoint.name else {}
        try:
            reply = self._client.post(
                f"{self._endpoint.url}/embeddings",
                json={**model, "input": list(texts)},
                timeout=seconds,
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unavailable(f"Its endpoint didn't answer ({type(error).__name__}).") from None
        if not reply.is_success:
            raise Unavailable(f"Its endpoint answered with status {reply.status_code}.")
        try:
            items = sorted(reply.json()["data"], key=lambda item: item.get("index", 0))
            vectors = np.array([item["embedding"] for item in items], np.float32)
            if vectors.ndim == 2 and len(vectors) == len(texts) and vectors.any(axis=1).all():
                return np.asarray_chkfinite(vectors)
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise Unavailable("Its endpoint's reply didn't hold one vector for each text.")
