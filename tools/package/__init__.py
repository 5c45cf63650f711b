"""Makes the stand-alone archives and the wheel from one build."""
