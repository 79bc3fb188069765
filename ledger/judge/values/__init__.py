"""The matchers that judge one value, and what counts as equal, contained or stated."""
