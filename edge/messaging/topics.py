"""What the hub says over MQTT, what it may be told, and how Home Assistant learns of both."""

from importlib.metadata import version
from typing import Any

from edge.appliance.glance import Glance, Word
from edge.events import Action
from edge.settings_messaging import MqttSettings

HOME_ASSISTANT_STATUS = "homeassistant/status"
# Each one's name and device class.
_SENSORS = {
    "alarm": ("Alarm", "safety"),
    "checking": ("Checking", "safety"),
    "acknowledged": ("Someone is coming", None),
    "presence": ("Presence", "occupancy"),
    "trouble": ("Trouble", "problem"),
    "paused": ("Paused", None),
}
_BUTTONS = {
    Action.ACKNOWLEDGE: "I'm coming",
    Action.RESOLVE: "Resolve",
    Action.PAUSE: "Pause",
    Action.RESUME: "Resume",
}


class Topics:
    """They are made of the hub's id alone, so no room's name can bend them."""

    def __init__(self, hub_id: str) -> None:
        self.device = f"fallwatch_{hub_id}"
        self.availability, self.state, self.command = (
            f"fallwatch/{hub_id}/{leaf}" for leaf in ("availability", "state", "command")
        )
        self.discovery = f"homeassistant/device/{self.device}/config"

    def description(self, room: str, settings: MqttSettings) -> dict[str, Any]:
        components: dict[str, dict[str, Any]] = {
            key: {
                "platform": "binary_sensor",
                "name": name,
                "device_class": device_class,
                "state_topic": self.state,
                "value_template": f"{{{{ 'ON' if value_json.{key} else 'OFF' }}}}",
            }
            for key, (name, device_class) in _SENSORS.items()
        }
        for key, attribute in (("trouble", "troubles"), ("alarm", "test"), ("acknowledged", "coming")):
            components[key] |= self._attribute(attribute)
        for action in allowed(settings):
            components[action] = self._attribute("nonce") | {
                "platform": "button",
                "name": _BUTTONS[action],
                "command_topic": self.command,
                "command_template": f"{action} {{{{ this.attributes.nonce }}}}",
            }
        for key, component in components.items():
            component["unique_id"] = f"{self.device}_{key}"
        return {
            "device": {"identifiers": [self.device], "name": room, "model": "Fallwatch"},
            "origin": {"name": "Fallwatch", "sw_version": version("fallwatch")},
            "availability_topic": self.availability,
            "qos": 1,
            # A component with only its platform is one that Home Assistant is to remove.
            "components": {action: {"platform": "button"} for action in _BUTTONS} | components,
        }

    def _attribute(self, key: str) -> dict[str, Any]:
        template = f"{{{{ {{'{key}': value_json.{key}}} | tojson }}}}"
        return {"json_attributes_topic": self.state, "json_attributes_template": template}


def allowed(settings: MqttSettings) -> list[Action]:
    pausing = [Action.PAUSE, Action.RESUME] * settings.allow_pause
    return [Action.ACKNOWLEDGE, *[Action.RESOLVE] * settings.allow_resolve, *pausing]


def state_of(glance: Glance, room: str) -> dict[str, Any]:
    return {
        "room": room,
        "alarm": glance.word is Word.ALARM,
        "test": glance.is_test,
        "checking": glance.word is Word.CHECKING,
        "acknowledged": glance.word is Word.ALARM and glance.acknowledged_by is not None,
        "coming": glance.acknowledged_by if glance.word is Word.ALARM else None,
        "presence": glance.is_anyone_in_view,
        "paused": glance.pause is not None,
        "trouble": bool(glance.troubles),
        "troubles": [trouble.explain(detail) for trouble, detail in glance.troubles.items()],
    }
