"""Cross-builds the libraries that meshkiln depends on. Run it as tools/build-dependencies."""
