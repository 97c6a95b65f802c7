"""From a classifier's scores, frame after frame, to a fall."""

from dataclasses import dataclass
from typing import NamedTuple

from edge.detection.classifier import Classifier
from edge.detection.features import Window
from edge.people import Fall
from edge.timeline import MAX_GAP_S

# A score must stay above 0 this long. A fall stays in the window for a second; a bad skeleton does not.
CONFIRM_S = 0.18


class Opinion(NamedTuple):
    model: str
    value: float


@dataclass(frozen=True, slots=True)
class Score:
    t: float
    model: str
    value: float
    above_since_s: float | None


def opinion_of(classifier: Classifier, window: Window) -> Opinion | None:
    value = classifier.score(window)
    return None if value is None else Opinion(classifier.method.name, value)


class Scores(dict[int, Score]):
    """Each person's latest."""

    def forget_stale(self, t: float) -> None:
        for person in [person for person, score in self.items() if t - score.t > MAX_GAP_S]:
            del self[person]

    def confirm(self, opinion: Opinion | None, person: int, t: float) -> Fall | None:
        if opinion is None:
            return None
        last, since_s = self.get(person), None
        if opinion.value > 0:
            since_s = last.above_since_s if last and last.above_since_s is not None else t
        self[person] = Score(t, *opinion, since_s)
        return Fall(*opinion) if since_s is not None and t - since_s >= CONFIRM_S else None
