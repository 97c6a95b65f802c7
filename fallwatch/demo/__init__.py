"""`fallwatch demo`: a simulated room through the real loop, to a buzzer and relay on mock pins."""
