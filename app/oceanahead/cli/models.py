"""`oceanahead models`."""


def models() -> None:
    """List the models."""
    from oceanahead.cli.summary import summarise_models
    from oceanahead.inference.local import local_registry

    summarise_models(local_registry())
