"""Overlaps, then matchers, then per-picture counts that add up, then protocols."""
