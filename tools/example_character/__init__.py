"""Ember, a clay kiln robot. Units are metres; Z is up and the character faces -Y."""
