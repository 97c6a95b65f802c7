"""From both cameras' people to falls and postures."""
