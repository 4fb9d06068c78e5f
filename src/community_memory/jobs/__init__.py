"""Imports that were uploaded, and that a worker carries out while the uploader polls."""
