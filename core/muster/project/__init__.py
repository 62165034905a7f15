"""Files on disk: discovery, configuration, and which catalogue a list takes."""
