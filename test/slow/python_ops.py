"""Runs a converted yolort on Python's onnxruntime, with the stand-alone operator library.

usage: python_ops.py LIBRARY MODEL PHOTO EXPECTED_JSON
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail
from PIL import Image

library, model, photo, expected_file = sys.argv[1:]
expected = json.loads(Path(expected_file).read_text())["images"][Path(photo).name]
planes = (np.asarray(Image.open(photo)).transpose(2, 0, 1) / 255).astype(np.float16)

try:
    onnxruntime.InferenceSession(model)
except Fail as error:
    assert "halfbox" in str(error), error
else:
    sys.exit("The model has none of halfbox's operators, so this would test nothing.")

# Twice, as a process registers the library once for each of its sessions.
for _ in range(2):
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(library)
    session = onnxruntime.InferenceSession(model, options)
    scores, labels, boxes = session.run(None, {session.get_inputs()[0].name: planes})
    assert labels.tolist() == [item["classId"] for item in expected]
    np.testing.assert_allclose(scores, [item["score"] for item in expected], atol=0.01)
    np.testing.assert_allclose(boxes, [item["box"] for item in expected], atol=1)
print(f"onnxruntime {onnxruntime.__version__} gave the {len(expected)} reference boxes.")
