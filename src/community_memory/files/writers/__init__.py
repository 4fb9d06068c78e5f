"""One module for each format that can be exported. ``contents`` reads what they write."""
