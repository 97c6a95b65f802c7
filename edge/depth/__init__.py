"""From a depth frame to people with skeletons."""
