"""Builds the bundled atlas and relief from the files of Debian's `ferret-datasets`."""
