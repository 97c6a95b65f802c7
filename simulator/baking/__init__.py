"""Making motion clips ahead of time, by key poses and by physics. Only this needs MuJoCo."""
