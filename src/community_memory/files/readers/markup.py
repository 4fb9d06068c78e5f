"""XML, parsed by expat within limits. Nothing is ever fetched."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from itertools import chain
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from community_memory.errors import BadInput
from community_memory.files.report import Reading
from community_memory.files.streams import Stream
from community_memory.knowledge.text import quoted

MAX_DEPTH = 200
MAX_ENTITY_CHARS = 300

# One entity inside another is what lets a few lines expand to gigabytes.
_PLAIN_ENTITY = re.compile(rf"(?:[^&]|&(?=#|(?:amp|lt|gt|quot|apos);)){{0,{MAX_ENTITY_CHARS}}}")
_REQUIRED = {"node": ("id",), "edge": ("source", "target"), "key": ("id",), "data": ("key",)}


def parse_xml(
    stream: Stream,
    reading: Reading,
    start: Callable[[str, dict[str, str], int], object],
    end: Callable[[str], object],
    text: Callable[[str], object],
    *,
    entities: bool = False,
) -> Iterator[None]:
    """Call the handlers, pausing after each block. ``start`` is also told the line.

    With ``entities``, the file may declare short ones, as ontologies do for namespaces.
    """
    parser = expat.ParserCreate()
    depth = 0

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_DEPTH:
            cause = f"The XML is nested over {MAX_DEPTH} levels deep."
            raise reading.error(cause, parser.CurrentLineNumber)
        start(tag, attributes, parser.CurrentLineNumber)

    def closed(tag: str) -> None:
        nonlocal depth
        depth -= 1
        end(tag)

    def refuse_if(unsafe: object) -> None:
        if unsafe:
            but = f" unless they are plain text of at most {MAX_ENTITY_CHARS} characters"
            raise reading.error(
                "The file declares XML entities or an outside DTD, which are never expanded"
                f"{but if entities else ''}. Remove them from its DOCTYPE."
            )

    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = lambda _name, address, *_: refuse_if(address)
    parser.EntityDeclHandler = lambda _name, is_parameter, text, *_: refuse_if(
        not entities or is_parameter or text is None or not _PLAIN_ENTITY.fullmatch(text)
    )
    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.CharacterDataHandler = text
    # XML declares its own encoding, which only the user's word overrides.
    blocks = stream.text_blocks() if reading.options.encoding else stream.byte_blocks()
    for block in chain(blocks, [None]):
        stream.check_document_size()
        try:
            parser.Parse(block or b"", block is None)
        except expat.ExpatError as error:
            cause = f"This is not well-formed XML: {expat.ErrorString(error.code)}."
            raise reading.error(cause, error.lineno) from error
        except BadInput:
            raise
        except (LookupError, ValueError) as error:
            cause = f"The XML's own encoding can't be used ({error}). Name it with --encoding."
            raise reading.error(cause) from error
        yield


def graph_elements(
    stream: Stream, reading: Reading, tags: Container[str]
) -> Iterator[tuple[int, Element, Mapping[str, str]]]:
    """Each element with one of these tags, with its line and the attributes of the graphs around
    it. It then leaves the tree, which stays small. The root's tag must be ``reading.format``."""
    tree = TreeBuilder()
    opened: list[tuple[int, Element]] = []
    graphs: list[dict[str, str]] = [{}]
    found: list[tuple[int, Element, Mapping[str, str]]] = []

    def start(name: str, attributes: dict[str, str], line: int) -> None:
        tag = name.rpartition(":")[2]
        if not opened and tag != reading.format.lower():
            raise reading.error(f"This XML is not {reading.format}: it starts with {quoted(name)}.")
        for required in _REQUIRED.get(tag, ()):
            if required not in attributes:
                raise reading.error(f"This <{tag}> has no {required}.", line)
        opened.append((line, tree.start(tag, attributes)))
        if tag == "graph":
            graphs.append(graphs[-1] | attributes)

    def end(_name: str) -> None:
        line, element = opened.pop()
        tree.end(element.tag)
        if element.tag == "graph":
            graphs.pop()
        elif element.tag in tags:
            del opened[-1][1][-1]
            found.append((line, element, graphs[-1]))

    for _ in parse_xml(stream, reading, start, end, tree.data):
        yield from found
        found.clear()
