"""The things that statements are about: listing, renaming and merging them."""
