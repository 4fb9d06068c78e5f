"""The portal and the report in real Chromium. It is a package so that its tests share a browser."""
