"""What people call the attributes of a shape in a labelling program, in lower case."""

TEXT_NAMES = ("text", "transcription")
IGNORE_NAMES = ("ignore", "illegible", "illegibility", "difficult", "dont_care")
