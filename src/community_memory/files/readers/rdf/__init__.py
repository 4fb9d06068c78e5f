"""RDF: ``syntaxes`` parses it, ``scaffolding`` simplifies it, and ``statements`` names it."""
