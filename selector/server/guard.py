"""Who may ask: the Host and Origin headers, and the token."""

import hmac
import ipaddress
import re
from functools import lru_cache

from selector.server.refusal import Refusal
from selector.server.settings import TOKEN_VARIABLE

Headers = dict[bytes, bytes]
_HOST = re.compile(r"(?:\[(.*)\]|([^:]*))(?::\d*)?")


@lru_cache(maxsize=16)
def _is_this_machine(host: bytes, own_name: str) -> bool:
    if not (found := _HOST.fullmatch(host.decode("latin-1").lower())):
        return False
    try:
        return ipaddress.ip_address(name := found[1] or found[2] or "").is_loopback
    except ValueError:
        return name in ("localhost", own_name.lower())


def check_source(headers: Headers, loopback_name: str | None) -> None:
    """A web page can make a browser send requests here, even under a name of its own (DNS rebinding)."""
    host, origin = headers.get(b"host", b""), headers.get(b"origin")
    if loopback_name and not _is_this_machine(host, loopback_name):
        message = "This server answers only to the Host localhost or 127.0.0.1. A proxy must send one of these."
        raise Refusal(403, "foreign-host", message)
    # Behind a proxy the two differ, but the browser vouches for our own page, in a header that no script can set.
    is_ours = origin in (None, b"http://" + host, b"https://" + host)
    if not is_ours and headers.get(b"sec-fetch-site") != b"same-origin":
        raise Refusal(403, "foreign-origin", "A page of another origin may not use this server.")


def check_token(headers: Headers, token: bytes) -> None:
    scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
    if token and not (hmac.compare_digest(given.strip(), token) and scheme.lower() == b"bearer"):
        message = f"Send the server's {TOKEN_VARIABLE} in the header Authorization: Bearer TOKEN."
        raise Refusal(401, "unauthorized", message, {"www-authenticate": "Bearer"})
