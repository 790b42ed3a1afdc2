"""What differs between two sets of labels, and which labels several methods contradict."""
