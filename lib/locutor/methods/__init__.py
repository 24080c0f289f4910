"""The methods that fill a system's slots, their contract and their registry."""
