"""The laws of chess as pure functions: position and touches in, duty and article out. No time, no sensors."""
