"""python copydetect_pairs.py FOLDER STARTER OUT: copydetect's best pairs."""

import json
import sys
from pathlib import Path

import numpy as np
from copydetect import CopyDetector

folder, starter, out = map(Path, sys.argv[1:])
detector = CopyDetector(
    test_dirs=[str(folder)], boilerplate_dirs=[str(starter.parent)], extensions=["py"], silent=True
)
detector.run()
# Its report lists a pair if either file has enough of the other.
scores = np.triu(np.nan_to_num(detector.similarity_matrix).max(axis=2), 1)
names = [Path(path).stem for path in detector.test_files]
best = np.unravel_index(np.argsort(-scores, axis=None)[: 5 * len(names)], scores.shape)
pairs = [
    {"students": [names[a], names[b]], "score": scores[a, b]} for a, b in zip(*best, strict=True)
]
out.write_text(json.dumps({"pairs": pairs}), "utf-8")
