"""The portal's tasks, and checking and packing files for them."""
