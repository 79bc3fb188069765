"""What a call raised or warned of."""
