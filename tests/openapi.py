"""Write the API's OpenAPI description, from which the pages' types are generated.

python -m tests.openapi FILE
"""

import json
import sys
from pathlib import Path
from unittest.mock import Mock

from chartmark.server.app import create_app

if __name__ == "__main__":
    # The description depends on the routes alone, so no project is opened.
    description = create_app(Mock(), token="", port=0).openapi()
    target = Path(sys.argv[1])
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(json.dumps(description), encoding="utf-8")
