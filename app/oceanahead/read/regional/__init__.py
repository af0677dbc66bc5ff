"""Regional models and radars, presented as plain datasets on time, depth, latitude and longitude."""

from oceanahead.read.regional.files import Opener, converted, recognises
from oceanahead.read.regional.variables import Wanted

__all__ = ["Opener", "Wanted", "converted", "recognises"]
