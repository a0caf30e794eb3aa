"""The error for a request that a method cannot take on."""


class Unsuitable(ValueError):
    """The method does not fit this model. The text says what to use instead."""
