"""Usage: time_semble.py ROOT < QUERIES.json

Times semble's index and search without its embedding model, and prints the milliseconds as JSON.
"""
import json
import sys
import time
from pathlib import Path

import numpy
from semble.index.create import create_index_from_path
from semble.search import search
from semble.types import ContentType

ROUNDS = 3


class ConstantEmbedding:
    """Costs nothing, and with an alpha of 0 decides nothing."""

    dim = 2

    def encode(self, texts: list[str], **_: object) -> numpy.ndarray:
        return numpy.full((len(texts), self.dim), 1, numpy.float32)


def main(root: Path, queries: list[str]) -> None:
    model = ConstantEmbedding()
    # Documents too, as Throughline indexes them.
    kinds = [ContentType.CODE, ContentType.DOCS]
    started = time.process_time()
    lexical, vectors, chunks, _ = create_index_from_path(root, model, kinds, display_root=root)
    index_cpu = time.process_time() - started

    def ask(query: str) -> float:
        started = time.perf_counter()
        search(query, model, vectors, lexical, chunks, 8, alpha=0.0)
        return (time.perf_counter() - started) * 1000

    warm = [ask(query) for query in queries * (ROUNDS + 1)][len(queries):]
    print(json.dumps({"sembleIndexCpu": [index_cpu * 1000], "sembleQuery": warm}))


main(Path(sys.argv[1]), json.load(sys.stdin))
