"""Running the ONNX models."""

from pathlib import Path

import numpy as np
import onnxruntime

from edge.errors import FallwatchError
from edge.kernels import Array


class Model:
    """One ONNX file with one float input, run on the calling thread for one sample at a time."""

    def __init__(self, path: Path, sample_shape: tuple[int, ...]) -> None:
        remedy = "name a folder that `fallwatch train` wrote"
        if not path.is_file():
            raise FallwatchError(f"{path}: no such model; {remedy}.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise FallwatchError(f"{path}: not an ONNX model; {remedy}.") from error
        inputs = self._session.get_inputs()
        if [tuple(each.shape[1:]) for each in inputs] != [sample_shape]:
            raise FallwatchError(f"{path}: this model does not take inputs of {sample_shape}; {remedy}.")
        self._input = inputs[0].name

    def run(self, sample: Array) -> list[Array]:
        outputs = self._session.run(None, {self._input: sample[None].astype(np.float32, copy=False)})
        return [output[0] for output in outputs]
