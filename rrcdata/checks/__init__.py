"""Rules for labels, repairs, and the portal's rules for submissions."""
