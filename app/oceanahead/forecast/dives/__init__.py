"""What a glider's own dives say of the currents."""
