"""From source text to its uses of other packages. Nothing is installed, run or judged here."""
