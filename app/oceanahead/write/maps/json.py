"""An answer as JSON."""

from oceanahead.ocean.comparison import Comparison
from oceanahead.ocean.outlook import ChartedOutlook
from oceanahead.write.routes.json import encode


def write(result: ChartedOutlook | Comparison, options: object = None) -> bytes:
    return encode(result.answer if isinstance(result, ChartedOutlook) else result)
