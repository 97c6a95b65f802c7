"""From a colour frame to silhouettes and their ellipses."""
