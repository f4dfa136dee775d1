"""Knowledge from outside the notes: term and concept lists, finding terms, and swapping them in."""

import lazy_loader

# Tables need concepts without waiting for the compiled search for terms.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
