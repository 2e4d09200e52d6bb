"""Keep keys out of whatever is printed or stored."""

import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST = 8  # a shorter value is a switch or a placeholder, and would blot out ordinary words
_IN_TEXT = re.compile(
    r"(?i)(?<=://)[^/\s@]+(?=@)"  # user:password in an address
    r"|\b(?:sk|pk|xai|gsk|hf)[-_][\w-]{16,}|\bAIza[\w-]{20,}"
)
_AFTER_LABEL = re.compile(
    r"(?i)((?:key|token|secret|password)=|--[\w-]*(?:key|token|secret|password) +|Bearer +)[^\s&\"']+"
)
_MASK = "[hidden]"


def masked(text: str) -> str:
    """`text` without the keys of this environment, or anything written as a key is."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST and _SECRET_NAME.search(name):
            text = text.replace(value, _MASK)
    return _AFTER_LABEL.sub(rf"\1{_MASK}", _IN_TEXT.sub(_MASK, text))
