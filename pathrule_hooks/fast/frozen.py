"""Named records that never change. `dataclasses` costs two interpreter starts to import."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self, dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda base: base


@dataclass_transform(frozen_default=True)
class Frozen:
    """Annotated names are the fields, and a class value is a default. mypy checks each call."""

    _fields: tuple[str, ...] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = (*cls._fields, *cls.__annotations__)

    def __init__(self, *values: object, **named: object) -> None:
        self.__dict__.update(zip(self._fields, values), **named)  # noqa: B905

    def replace(self, **changes: object) -> Self:
        return type(self)(**self.__dict__ | changes)

    def __setattr__(self, name: str, _value: object) -> None:
        raise AttributeError(f"{type(self).__name__}.{name} cannot be changed")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.__dict__})"
