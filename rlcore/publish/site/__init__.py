"""The website: the gallery, the manual and the API reference, built by Sphinx."""
