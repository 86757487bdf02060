"""What files' own structures say about where their audio and their tags are."""
