"""What several readers share: lines, JSON, XML and the walk over label files."""
