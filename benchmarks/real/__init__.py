"""Real sound with reference values, from Debian's packages and the shared data sets."""
