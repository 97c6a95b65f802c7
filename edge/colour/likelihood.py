"""How well each pixel fits the background: a Gaussian in hue, saturation and value about it."""

import numpy as np

from edge.kernels import Array, kernel, single

# The least standard deviations, however still the room has been. Hue is in turns, the rest in 0 to 1.
MIN_SIGMA = np.array([0.018, 0.03, 0.016], np.float32)
MAX_SIGMA = np.array([0.08, 0.1, 0.08], np.float32)
# Hue counts half in a pixel whose channels differ by this much, and saturation in one this dark.
HALF_HUE_CHROMA, HALF_SATURATION_VALUE = 0.07, 0.16
# A shadow takes away up to this share of the light and little of the colour, so that much counts for less.
SHADOW_DEPTH, SHADOW_WEIGHT = 0.42, 0.22

_ZERO, _ONE, _TINY = single(0), single(1), single(1e-6)


@kernel
def _hsv(blue: float, green: float, red: float) -> tuple[float, float, float]:
    """Hue in turns, chroma and value."""
    scale = single(1 / 255)
    blue, green = min(max(blue * scale, _ZERO), _ONE), min(max(green * scale, _ZERO), _ONE)
    red = min(max(red * scale, _ZERO), _ONE)
    value = max(blue, max(green, red))
    chroma = value - min(blue, min(green, red))
    from_blue = red - green + single(4) * chroma
    from_green = blue - red + single(2) * chroma
    sixths = green - blue if value == red else from_green if value == green else from_blue
    return sixths / (single(6) * chroma + _TINY), chroma, value


@kernel
def differences(picture: Array, background: Array) -> Array:
    """(3, pixels) of blue, green and red in; the weighted differences in hue, saturation and value out."""
    result = np.empty_like(picture)
    half_hue, half_saturation = single(HALF_HUE_CHROMA**2), single(HALF_SATURATION_VALUE**2)
    for i in range(picture.shape[1]):
        hue, chroma, value = _hsv(picture[0, i], picture[1, i], picture[2, i])
        usual_hue, usual_chroma, usual_value = _hsv(background[0, i], background[1, i], background[2, i])
        turn = abs(hue - usual_hue)
        greyer, darker = min(chroma, usual_chroma) ** 2, min(value, usual_value) ** 2
        saturation = chroma / (value + _TINY) - usual_chroma / (usual_value + _TINY)
        shade = min(max(usual_value - value, _ZERO), single(SHADOW_DEPTH) * usual_value)
        result[0, i] = min(turn, abs(_ONE - turn)) * greyer / (greyer + half_hue)
        result[1, i] = saturation * darker / (darker + half_saturation)
        result[2, i] = value - usual_value + single(1 - SHADOW_WEIGHT) * shade
    return result


@kernel
def log_likelihood(difference: Array, variance: Array) -> Array:
    """Of each pixel, less that of a perfect fit: 0 at best."""
    result = np.empty(difference.shape[1], np.float32)
    for i in range(len(result)):
        result[i] = single(-0.5) * (
            difference[0, i] ** 2 / variance[0, i]
            + difference[1, i] ** 2 / variance[1, i]
            + difference[2, i] ** 2 / variance[2, i]
        )
    return result
