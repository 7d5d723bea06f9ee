"""One file a command: parse options, call down, print. Heavy imports wait until a command runs."""
