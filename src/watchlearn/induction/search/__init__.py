"""Forward selection of cues under a description-length penalty."""
