from itertools import count

import cv2
import numpy as np
import pytest

from edge.colour.canvas import Canvas, usual_lens
from edge.colour.silhouette import find_silhouettes
from edge.colour.stage import ColourStage
from edge.geometry import Lens, LensModel

LENS = usual_lens(160, 120)


class Room:
    """A patterned floor before the colour stage, at 10 frames a second."""

    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.floor = cv2.resize(self.rng.uniform((70, 110, 140), (90, 130, 170), (12, 16, 3)), (160, 120))
        self.stage, self.t = ColourStage(LENS, count()), 0.0

    def show(self, seconds, person_at=None, light=1.0, down=()):
        for _ in range(round(seconds * 10)):
            picture = self.floor.copy()
            if person_at:
                cv2.ellipse(picture, person_at, (14, 8), 0, 0, 360, (150, 60, 40), -1)
            picture = picture * light + self.rng.normal(0, 1.5, picture.shape)
            self.t += 0.1
            self.stage.see(self.t, picture.clip(0, 255).astype(np.uint8), down)
        seen = [figure.ellipse for figure in self.stage.figures if figure.seen_s == self.t]
        return [(round(e.x * LENS.fx + LENS.cx), round(e.y * LENS.fy + LENS.cy)) for e in seen]


@pytest.fixture
def room():
    room = Room()
    assert room.show(1) == []
    return room


def test_exposure_and_white_balance_are_background(room):
    assert room.show(0.1, (60, 50), light=np.array([0.8, 0.6, 0.5])) == [(60, 50)]
    assert room.show(0.1, light=1.4) == []


def test_a_lamp_is_learnt_once_and_then_switches_unnoticed(room):
    lamp = np.linspace(0.3, 1.2, 160)[:, None] ** 2
    assert room.show(1, light=lamp) == []
    for light in (1.0, lamp, (1 + lamp) / 2):
        assert room.show(0.1, (90, 70), light) == [pytest.approx((90, 70), abs=1)]


def test_a_shadow_is_background(room):
    shadow = np.ones((120, 160, 1))
    shadow[40:80, 30:70] = 0.75
    assert room.show(0.3, (110, 50), shadow) == [(110, 50)]


def test_someone_in_the_first_frame_leaves_no_ghost():
    room = Room()
    room.show(0.5, (40, 50))
    (found,) = room.show(2, (66, 50))
    assert found == pytest.approx((66, 50), abs=2), "but for a sliver, where the two touch"
    assert room.show(1.5, (100, 50)) == [(100, 50)]


def test_a_thing_put_down_is_absorbed_and_someone_down_is_not(room):
    assert room.show(1, (60, 50)) == [(60, 50)]
    assert room.show(40, (60, 50), down={room.stage.figures[0].person}) == [(60, 50)]
    assert room.show(1, (60, 50)) == []


@pytest.mark.parametrize("degrees", [0, 30, 100])
def test_the_ellipse_of_an_ellipse_is_itself(degrees):
    mask = cv2.ellipse(np.zeros((120, 160), np.uint8), (110, 40), (30, 10), degrees, 0, 360, 1, -1)
    (silhouette,) = find_silhouettes(mask, Canvas(LENS))
    assert silhouette.ellipse.ratio == pytest.approx(3, rel=0.06)
    assert silhouette.ellipse.distance == pytest.approx(
        np.hypot(110 - LENS.cx, 40 - LENS.cy) / LENS.fx, abs=0.01
    )
    assert np.sin(silhouette.ellipse.angle_rad - np.radians(degrees)) == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("model", LensModel)
def test_the_canvas_puts_a_point_where_a_lens_with_no_distortion_would(model):
    bent = Lens(
        width=640, height=480, fx=330, fy=325, cx=310, cy=250, distortion=(-0.2, 0.04, 0.004, -0.003, 0)
    )
    bent = bent.model_copy(update={"model": model})
    canvas = Canvas(bent)
    for point in np.array([(0.9, 0.1, 1), (-0.7, -0.5, 1), (0.0, 0.6, 1)]):
        spot = cv2.circle(
            np.zeros((480, 640, 3), np.uint8), np.rint(bent.project(point)).astype(int), 7, (255,) * 3, -1
        )
        moments = cv2.moments(canvas.paint(spot)[..., 0])
        found = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        assert found == pytest.approx(canvas.lens.project(point), abs=0.4)


def foreground_after(change, seconds=6):
    """In a patterned room, by the end. `change` alters each picture after the first second."""
    room = cv2.resize(np.random.default_rng(0).integers(60, 150, (40, 54, 3), np.uint8), (160, 120))
    stage = ColourStage(usual_lens(160, 120), count())
    for step in range(15 * seconds):
        picture = room.copy()
        if step > 15:
            change(picture, step)
        stage.see(step / 15, picture)
    return stage.foreground


def test_light_that_falls_on_a_part_of_the_room_is_no_figure_but_a_thing_as_bright_is():
    def lit(picture, _):
        picture[30:90, 40:100] = 1.5 * picture[30:90, 40:100]

    def covered(picture, step):
        picture[30:90, min(step, 40) : 100] = 160

    assert foreground_after(lit, 2).sum() < 600  # of 3,600: its sharp rim
    assert foreground_after(covered, 3).sum() > 3000


def test_what_flutters_in_one_place_is_let_be():
    def fluttering(picture, step):
        picture[30:90, 40:100][np.random.default_rng(step).random((60, 60)) < 0.5] = (20, 110, 20)

    assert foreground_after(fluttering, 2).sum() > 2000
    assert foreground_after(fluttering, 8).sum() < 200


def by_infrared(room):
    """A sofa that matched the floor now stands out."""
    room.floor = np.repeat(room.floor[..., 2:], 3, 2)
    room.floor[80:110, 20:70] *= 0.5


def test_the_change_to_infrared_leaves_no_patch(room):
    by_infrared(room)
    assert room.show(0.2) == []
    assert room.show(0.1, (110, 40)) == [(110, 40)]


def test_someone_who_is_down_is_still_seen_after_the_change_to_infrared(room):
    room.show(0.5, (110, 40))
    down = {figure.person for figure in room.stage.figures}
    by_infrared(room)
    grey = room.floor.copy()
    cv2.ellipse(room.floor, (110, 40), (14, 8), 0, 0, 360, (60, 60, 60), -1)
    assert room.show(3, down=down) == [(110, 40)]
    assert {figure.person for figure in room.stage.figures} == down
    room.floor = grey
    assert room.show(1, down=down) == []
