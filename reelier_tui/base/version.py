"""The version, below every package that names it."""

VERSION = "0.1.0"
