"""The formats that trainers load."""
