"""One of the four PCA + RBF-SVM classifiers."""

from pathlib import Path

from edge.detection.features import Method, Window
from edge.inference import Model


class Classifier:
    def __init__(self, method: Method, models: Path) -> None:
        self.method = method
        self._model = Model(models / f"{method.name}.onnx", (method.size,))

    def score(self, window: Window) -> float | None:
        """Above 0 for a fall; None where the window is not whole."""
        inputs = self.method.inputs(window)
        return None if inputs is None else float(self._model.run(inputs)[-1][0]) - self.method.threshold
