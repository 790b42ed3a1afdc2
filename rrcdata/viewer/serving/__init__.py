"""The server of `rrcdata view`. It needs the extra `view`."""
