"""The client's methods take the keywords of the public functions, which are written and documented once."""

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SELF = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
_SITE = inspect.Parameter("site", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=str)


def like(
    function: Callable[Arguments, Result],
) -> Callable[[Callable[..., Result]], Callable[Concatenate[Any, Arguments], Result]]:
    """Give a method the signature and the help of `function`."""
    parameters = list(inspect.signature(function).parameters.values())
    return lambda method: _described(method, function, parameters, function.__doc__)


def like_on_site(
    function: Callable[Concatenate[Any, Arguments], Result],
) -> Callable[[Callable[..., Result]], Callable[Concatenate[Any, str, Arguments], Result]]:
    """The same, with a site's name in place of the data."""
    _, *parameters = inspect.signature(function).parameters.values()
    return lambda method: _described(method, function, [_SITE, *parameters], method.__doc__)


def _described(method: Any, function: Any, parameters: list[inspect.Parameter], text: str | None) -> Any:
    method.__signature__ = inspect.signature(function).replace(parameters=[_SELF, *parameters])
    method.__doc__ = text
    return method
