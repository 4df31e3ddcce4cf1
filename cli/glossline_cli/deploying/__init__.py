"""Building the stack from the installed package, and deploying it with SAM."""

from enum import StrEnum

DEFAULT_STACK = "glossline-dev"


class Architecture(StrEnum):
    ARM64 = "arm64"
    X86_64 = "x86_64"
