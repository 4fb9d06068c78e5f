"""XML, parsed by expat within limits. Nothing is ever fetched."""

import re
from collections import ChainMap
from collections.abc import Container, Iterator, Mapping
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

#: "start", "end" or "text"; the tag or the text; the attributes; and the line.
Event = tuple[str, str, dict[str, str], int]


def xml_events(stream: Stream, reading: Reading, *, entities: bool = False) -> Iterator[Event]:
    """With ``entities``, the file may declare short ones, as ontologies do for namespaces."""
    parser = expat.ParserCreate()
    events: list[Event] = []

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
    parser.StartElementHandler = lambda tag, attributes: events.append(
        ("start", tag, attributes, parser.CurrentLineNumber)
    )
    parser.EndElementHandler = lambda tag: events.append(("end", tag, {}, 0))
    parser.CharacterDataHandler = lambda text: events.append(("text", text, {}, 0))
    # XML declares its own encoding, which only the user's word overrides.
    blocks = stream.text_blocks() if reading.options.encoding else stream.byte_blocks()
    depth = 0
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
        for event in events:
            depth += (event[0] == "start") - (event[0] == "end")
            if depth > MAX_DEPTH:
                raise reading.error(f"The XML is nested over {MAX_DEPTH} levels deep.", event[3])
            yield event
        events.clear()


def graph_elements(
    stream: Stream, reading: Reading, tags: Container[str]
) -> Iterator[tuple[int, Element, Mapping[str, str]]]:
    """Each element with one of these tags, with its line and the attributes of the graphs around
    it. It then leaves the tree, which stays small. The root's tag must be ``reading.format``."""
    tree = TreeBuilder()
    opened: list[tuple[int, Element]] = []
    graphs: ChainMap[str, str] = ChainMap()
    for kind, text, attributes, line in xml_events(stream, reading):
        if kind == "text":
            tree.data(text)
            continue
        tag = text.rpartition(":")[2]
        if kind == "start":
            if not opened and tag != reading.format.lower():
                cause = f"This XML is not {reading.format}: it starts with {quoted(text)}."
                raise reading.error(cause)
            for name in _REQUIRED.get(tag, ()):
                if name not in attributes:
                    raise reading.error(f"This <{tag}> has no {name}.", line)
            opened.append((line, tree.start(tag, attributes)))
            graphs = graphs.new_child(attributes) if tag == "graph" else graphs
            continue
        tree.end(tag)
        line, element = opened.pop()
        graphs = graphs.parents if tag == "graph" else graphs
        if tag in tags:
            del opened[-1][1][-1]
            yield line, element, graphs
