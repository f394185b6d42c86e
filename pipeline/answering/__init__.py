"""From ranked passages to a supported answer, or to an honest reason for having none."""
