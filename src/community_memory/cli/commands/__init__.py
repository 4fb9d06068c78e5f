"""Each module lists its commands in ``COMMANDS``, and imports nothing slow at its top."""
