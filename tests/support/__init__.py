"""Real things for tests to run against: wheels, an index, repositories and servers."""
