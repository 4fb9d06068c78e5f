"""Which embedding model the deployment has chosen. Reading this loads no library."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from community_memory import variables
from community_memory.errors import BadInput

MODEL = "COMMUNITY_MEMORY_EMBEDDING_MODEL"
URL = "COMMUNITY_MEMORY_EMBEDDING_URL"
API_KEY = "COMMUNITY_MEMORY_EMBEDDING_API_KEY"

_LOCAL_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")


@dataclass(frozen=True, slots=True)
class OnHub:
    name: str
    revision: str | None = None
    weights: str = "onnx/model.onnx"


@dataclass(frozen=True, slots=True)
class InFolder:
    path: Path


@dataclass(frozen=True, slots=True)
class AtEndpoint:
    #: The API's base or its ``/embeddings`` route, with any query.
    url: str = field(repr=False)
    name: str
    api_key: str = field(repr=False)


Choice = OnHub | InFolder | AtEndpoint

#: The 8-bit weights are a quarter of the download, are quicker, and answer as many questions.
DEFAULT = OnHub(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "onnx/model_quantized.onnx",
)


def chosen_model() -> Choice | None:
    """None where the deployment has no model, and so recalls by words alone."""
    name, url = variables.text(MODEL), variables.text(URL)
    if name.lower() == "none":
        return None
    if url:
        key = variables.text(API_KEY)
        if not (key.isascii() and key.isprintable()):
            raise BadInput(f"{API_KEY} must be printable ASCII.")
        return AtEndpoint(url, name, key)
    if not name:
        return DEFAULT if all(map(find_spec, _LOCAL_LIBRARIES)) else None
    if name == DEFAULT.name:
        return DEFAULT
    path = Path(name).expanduser()
    if name.startswith(("/", ".", "~")) or path.is_dir():
        return InFolder(path.absolute())
    return OnHub(name)
