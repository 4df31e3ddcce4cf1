"""The release number. The package's metadata, the command line and the stack all read it here."""

VERSION = "0.3.0"
