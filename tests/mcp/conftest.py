from tests.support.serving import site

__all__ = ["site"]
