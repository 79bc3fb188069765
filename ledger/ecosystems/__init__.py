"""Where packages come from, and how their code is run."""
