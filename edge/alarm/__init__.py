"""From sightings and commands to the alarm. No I/O, and time is an argument."""
