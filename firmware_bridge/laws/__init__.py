"""What follows? The Laws as pure functions: position and touches in, duty and rule out. No clock, no sensors."""
