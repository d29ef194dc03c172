"""Errors about particular objects, which a caller who knows their names can word again."""

import re
from collections.abc import Callable

_NOUN = re.compile(r"\b(?:object|row)s? (?=\{\d)")  # which an index needs, and a name does not


class ObjectError(ValueError):
    """`template` has a field, {0}, {1} and so on, for each of the `objects`.

    >>> error = ObjectError("objects {0} and {1} are too far apart", 0, 2)
    >>> print(error)
    objects 0 and 2 are too far apart (objects are counted from 0)
    >>> error.worded(["ant", "bee", "cat"].__getitem__)
    'ant and cat are too far apart'
    """

    def __init__(self, template: str, *objects: int) -> None:
        super().__init__(template, *objects)
        self.template, self.objects = template, objects

    def worded(self, name: Callable[[int], str]) -> str:
        return _NOUN.sub("", self.template).format(*map(name, self.objects))

    def __str__(self) -> str:
        return f"{self.template.format(*self.objects)} (objects are counted from 0)"
