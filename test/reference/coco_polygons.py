"""Prints pycocotools' runs for each polygon of a JSON file that has width, height and polygons."""

import json
import sys

from pycocotools import mask

if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        given = json.load(file)
    filled = mask.frPyObjects(given["polygons"], given["height"], given["width"])
    print(json.dumps([each["counts"].decode() for each in filled]))
