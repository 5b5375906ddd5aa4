#!/usr/bin/env python3
"""Saves one of OpenCV's linear SVMs for people as the NPY file that the HOG detectors take."""

import argparse
from pathlib import Path

import cv2
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the NPY file to write")
    parser.add_argument(
        "--daimler",
        action="store_true",
        help="the smaller model, which needs window_height=96 window_width=48",
    )
    options = parser.parse_args()
    hog = cv2.HOGDescriptor
    svm = hog.getDaimlerPeopleDetector() if options.daimler else hog.getDefaultPeopleDetector()
    try:
        with options.output.open("wb") as file:
            np.save(file, np.asarray(svm, np.float32).ravel())
    except OSError as error:
        parser.exit(1, f"cannot write {options.output}: {error.strerror}\n")
    print(f"{options.output}: {len(svm) - 1} weights and a bias")


if __name__ == "__main__":
    main()
