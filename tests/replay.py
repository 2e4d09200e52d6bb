"""A command that answers a prompt as a recorded exchange did: replay.py EXCHANGES.json

It gives the reply to the most similar recorded prompt, so that a recording outlasts small changes of wording.
"""

import json
import sys
from pathlib import Path

from rapidfuzz.distance import Indel

if __name__ == "__main__":
    prompt = sys.stdin.buffer.read().decode()
    exchanges = json.loads(Path(sys.argv[1]).read_bytes())["exchanges"]
    nearest = min(exchanges, key=lambda exchange: Indel.normalized_distance(prompt, exchange["prompt"]))
    sys.stdout.buffer.write(nearest["reply"].encode())
