"""Facts about a recording: the values in its arguments, where its results hold them, and what names suggest."""
