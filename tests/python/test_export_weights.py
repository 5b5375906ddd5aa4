"""scripts/export_weights.py, on safetensors files."""

import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

import export_weights
from graph_examples import top_five


def export(source, folder, status=0):
    command = [sys.executable, export_weights.__file__, source, folder]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == status, process.stderr
    return process


def test_a_checkpoint_becomes_an_examples_data(native, root, tmp_path):
    weights = {f"module.{file.stem}": np.load(file) for file in root.glob("data/lenet/*.npy")}
    weights["module.fc1.weight"] = weights["module.fc1.weight"].astype(np.float16)
    weights["module.bn.num_batches_tracked"] = np.array(3)
    weights["positions"] = np.arange(3)
    save_file(weights, tmp_path / "model.bin")
    process = export(tmp_path / "model.bin", tmp_path / "new/folder")
    assert process.stdout.startswith("Wrote 10 tensors")
    assert process.stderr == "Left out positions, which is I64\n"
    assert top_five(native("graph_lenet", f"--data={tmp_path}/new/folder").stdout)[0][0] == "7"


def test_bfloat16_is_widened(tmp_path):
    header = json.dumps({"a": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]}}).encode()
    path = tmp_path / "model.safetensors"
    path.write_bytes(len(header).to_bytes(8, "little") + header + b"\xc0\x3f\x00\xc1")
    assert export_weights.read(path)["a"].tolist() == [[1.5, -8]]


@pytest.mark.parametrize(
    ("names", "cause"), [(["a/b"], "'a/b'"), (["a", "module.a"], "prefix"), ([], "no tensors")]
)
def test_what_cannot_be_a_folder_is_refused(tmp_path, names, cause):
    save_file({name: np.ones(1, np.float32) for name in names}, tmp_path / "model")
    assert cause in export(tmp_path / "model", tmp_path / "folder", 1).stderr
    assert not (tmp_path / "folder").exists()


def test_saving_weights_loses_nothing(tmp_path):
    folder, ones = tmp_path / "weights", np.ones(2, np.float32)
    with pytest.raises(OSError):
        export_weights.save({"a": ones, "too long" * 100: ones}, folder)
    assert list(tmp_path.iterdir()) == []

    export_weights.save({"a": ones, "b": ones}, folder)
    export_weights.save({"a": 2 * ones}, folder)
    assert {file.name: np.load(file)[0] for file in folder.iterdir()} == {"a.npy": 2, "b.npy": 1}
