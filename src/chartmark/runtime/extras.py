"""Libraries that are installed only on request."""

from importlib.util import find_spec

from chartmark.core.errors import ChartmarkError


def require_extra(extra: str, purpose: str, *packages: str) -> None:
    """Give the install command unless the extra's packages are there. None is imported."""
    if any(find_spec(package) is None for package in packages or (extra,)):
        raise ChartmarkError(
            f'{purpose} needs the {extra} extra. Install it with: pip install "chartmark[{extra}]"'
        )
