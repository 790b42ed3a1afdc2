"""Lexicons, splits, crops and the managing of datasets."""
