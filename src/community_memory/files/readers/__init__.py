"""One module for each format that can be imported. ``formats`` chooses among them."""
