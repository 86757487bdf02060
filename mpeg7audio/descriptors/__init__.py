"""The definitions of the descriptors, by family. No files and no XML."""
