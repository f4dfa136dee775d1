"""Turn clinical notes into an annotated corpus, a trained extractor and analysis tables."""

import lazy_loader

# The public names are listed in __init__.pyi and imported on first use, so that
# `import chartmark` and `chartmark --help` are instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
