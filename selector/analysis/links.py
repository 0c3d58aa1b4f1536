"""A spec as the fragment of an address: `v1.`, then its JSON, deflated, in URL-safe base 64."""

import base64
import re
import zlib

from selector.analysis.spec import VERSION, Spec
from selector.errors import InputError

MOST_BYTES = 1_000_000


def to_link(spec: Spec) -> str:
    text = spec.model_dump_json(exclude_defaults=True).encode()
    if len(text) > MOST_BYTES:
        raise InputError("This analysis would be too large to keep in a link. Use fewer terms, pins or filters.")
    return f"v{VERSION}.{base64.urlsafe_b64encode(zlib.compress(text)).decode().rstrip('=')}"


def from_link(link: str) -> Spec:
    damaged = InputError("This link is damaged or was cut short. Ask for it again, and copy all of it.")
    if len(link) > 2 * MOST_BYTES or not (parts := re.fullmatch(r"v(\d{1,4})\.([\w-]+)", link)):
        raise damaged
    if int(parts[1]) > VERSION:
        raise InputError("This link was made by a newer Selector. Upgrade to open it.")
    try:
        inflater = zlib.decompressobj()
        spec = Spec.model_validate_json(inflater.decompress(base64.urlsafe_b64decode(parts[2] + "=="), MOST_BYTES))
    except (ValueError, zlib.error) as error:
        raise damaged from error
    if not inflater.eof:  # The checksum comes last.
        raise damaged
    return spec
