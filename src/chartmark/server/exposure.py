"""How the server is reached: on this computer alone, with a certificate, or through a proxy."""

import ipaddress
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Final
from urllib.parse import urlsplit

from chartmark.core import ChartmarkError, UsageError

LOOPBACK: Final = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Exposure:
    """Making one checks that notes and passwords would not cross a network in the clear."""

    host: str = "127.0.0.1"
    cert: Path | None = None
    key: Path | None = None
    proxy: str | None = None
    """The public https address of a proxy that does the encrypting."""
    proxy_from: str | None = None
    """The address that the proxy connects from, if it is on another computer."""

    def __post_init__(self) -> None:
        if (self.key and not self.cert) or (self.proxy_from and not self.proxy):
            raise UsageError("--key goes with --cert, and --proxy-from with --proxy.")
        if self.proxy and not self.origin:
            raise UsageError("Give --proxy as the address that people open: https://NAME[:PORT]")
        if self.host not in LOOPBACK and not (self.cert or self.proxy_from):
            raise UsageError(
                "Without encryption chartmark serves only this computer, so that notes stay on "
                f"it. Give --host as one of {', '.join(LOOPBACK)}; or add accounts with "
                "`chartmark user add`, and give --cert and --key, or --proxy and --proxy-from."
            )
        try:
            ipaddress.ip_address(self.proxy_from or "::1")
        except ValueError:
            raise UsageError("Give --proxy-from as an IP address, such as 10.0.0.5") from None
        if self.cert:
            self._check_certificate(self.cert)

    def _check_certificate(self, cert: Path) -> None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, self.key, lambda: b"")
        except OSError as error:
            raise ChartmarkError(
                f"Cannot use the certificate {cert} with the key {self.key or 'in it'} "
                f"({error.strerror}). Both must be PEM files, and the key have no passphrase."
            ) from None

    @property
    def origin(self) -> str | None:
        """The proxy's, as a browser writes it."""
        try:
            url = urlsplit((self.proxy or "").lower())
            plain = url.port in (None, 443)
        except ValueError:
            return None
        if url.scheme != "https" or not url.hostname or url.path.strip("/") or url.username:
            return None
        return f"https://{url.netloc.removesuffix(':443') if plain else url.netloc}"

    @property
    def secure(self) -> bool:
        return bool(self.cert or self.proxy)

    @property
    def shared(self) -> bool:
        """Whether other computers can reach it, so that only accounts will do."""
        return self.host not in LOOPBACK or bool(self.proxy)

    @property
    def proxies(self) -> list[str]:
        """Where a request must come from. Empty without a proxy."""
        if not self.proxy:
            return []
        return (
            [str(ipaddress.ip_address(self.proxy_from))]
            if self.proxy_from
            else ["127.0.0.1", "::1"]
        )

    def answers_to(self, host: str) -> bool:
        """A site that points its own name at this computer still sends that name.

        Over TLS it gets no further than the certificate, which is not for its name.
        """
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        public = f"https://{host.removesuffix(':443')}" == self.origin
        return bool(self.cert) or public or name.strip("[]") in LOOPBACK

    def origin_for(self, host: str) -> str:
        return self.origin or f"{'https' if self.cert else 'http'}://{host}"
