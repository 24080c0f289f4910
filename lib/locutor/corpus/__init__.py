"""Recordings on disk, read into one manifest and divided into a protocol."""
