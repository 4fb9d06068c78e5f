"""What a question says, before anything is ranked: its grammar, its spelling and its intent."""
