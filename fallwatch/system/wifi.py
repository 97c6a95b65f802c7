"""wpa_supplicant's settings. Names and passwords go in as hexadecimal, so that any character stays text."""

import hashlib

RAW_KEY_LENGTH = 64


def wifi_conf(name: str, password: str | None, country: str | None) -> str:
    ssid = name.encode()
    if not password:
        secret = ["key_mgmt=NONE"]
    elif len(password) == RAW_KEY_LENGTH:
        secret = [f"psk={password}"]
    else:
        key = hashlib.pbkdf2_hmac("sha1", password.encode(), ssid, 4096, 32)
        secret = ["key_mgmt=WPA-PSK WPA-PSK-SHA256 SAE", "ieee80211w=1", f"psk={key.hex()}"]
        secret.append(f"sae_password={password.encode().hex()}")
    top = ["sae_pwe=2", *([f"country={country.upper()}"] if country else [])]
    return "\n".join([*top, "network={", f"ssid={ssid.hex()}", "scan_ssid=1", *secret, "}", ""])
