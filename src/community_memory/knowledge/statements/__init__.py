"""The ways that statements arrive and leave: remembered, retracted, imported or mirrored."""
