"""The product's version, in the lowest package so that every other can import it."""

VERSION = "0.2.0"
