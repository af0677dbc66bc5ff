"""The Python API over HTTP."""

from oceanahead.client.calls import Client as Client
