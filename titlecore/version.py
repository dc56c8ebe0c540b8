"""The release number. It stands apart so that no module has to import the package that imports it."""

__version__ = "0.1.0"
