"""Reaching out of the home: carers, a heartbeat, and MQTT. Each has a thread, and the loop waits for none."""
