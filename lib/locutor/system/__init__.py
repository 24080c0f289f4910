"""Steps composed into a speaker-verification system."""
