"""Small linear classifiers over text, for the question reader and the compliance gate."""
