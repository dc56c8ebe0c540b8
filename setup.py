"""Builds the wheel, and serves as Beam's ``--setup_file``. The metadata is in pyproject.toml."""

from setuptools import setup

setup()
