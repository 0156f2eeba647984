"""The settings that every result has."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import (
    Field,
    PlainValidator,
    SerializerFunctionWrapHandler,
    TypeAdapter,
    model_serializer,
    model_validator,
)

from rlcore.results.book import BookKey
from rlcore.results.claim_settings import ClaimsKey, NumbersKey, Statements
from rlcore.results.figure_settings import FigureKey
from rlcore.results.result import Result
from rlcore.validation.models import NUMERIC, RECORDED, Count, Model, ReadBy


class AnimationSettings(Model):
    runs: Count | None = None
    """How many of the first runs the animation of a map averages. By default, up to 1,000."""


def _flag_or_settings(value: Any) -> Any:
    if isinstance(value, Mapping | AnimationSettings):
        return AnimationSettings.model_validate(value)
    try:
        return TypeAdapter(bool | None).validate_python(value)
    except ValueError:
        raise ValueError("write true, false or {runs: 1}") from None


AnimationKey = Annotated[
    Any, PlainValidator(_flag_or_settings, json_schema_input_type=bool | AnimationSettings | None)
]


class ResultSettings(Model):
    """The keys that every experiment file may have."""

    title: Annotated[str | None, ReadBy("figure")] = None
    """Shown as typed."""
    topic: Annotated[str, ReadBy("figure")] = "Own experiments"
    """The heading that it stands under in the gallery and the report."""
    order: Annotated[Annotated[int, NUMERIC] | None, ReadBy("figure")] = None
    """Its place in the gallery's reading order. A topic stands where its first result does."""
    book: Annotated[BookKey, ReadBy("figure")] = Field({})
    """The view that shows each figure or example of Sutton and Barto, as in {Figure 6.3: main}."""
    seed: Annotated[int, Field(ge=0, lt=2**63), NUMERIC] = 0
    figure: FigureKey | None = None
    """How its figures are drawn."""
    animation: Annotated[AnimationKey, ReadBy()] = None
    """Whether the target `animations` includes it. By default, if it has an animation.py."""
    claims: Annotated[ClaimsKey, ReadBy("claims")] = Field({})
    """Sentences about its tables, by name. Each is checked, and fails `verify` if it does not hold."""
    numbers: Annotated[NumbersKey, ReadBy("claims")] = Field({})
    """Numbers from its tables, by name, for LaTeX."""

    @model_validator(mode="before")
    @classmethod
    def _share_the_figure(cls, data: Any) -> Any:
        """Of several experiments, each takes the file's `figure` unless it has its own."""
        field = cls.model_fields.get("experiments")
        nested = field and any(hasattr(kind, "_share_the_figure") for kind in get_args(field.annotation))
        if not (nested and isinstance(data, Mapping) and "figure" in data):
            return data
        if not isinstance(experiments := data.get("experiments"), Mapping):
            return data
        shared = {
            name: {"figure": data["figure"], **one} if isinstance(one, Mapping) else one
            for name, one in experiments.items()
        }
        return {**data, "figure": None, "experiments": shared}

    @model_serializer(mode="wrap")
    def _without_absent_keys(self, as_mapping: SerializerFunctionWrapHandler) -> Any:
        recorded = as_mapping(self)
        absent: dict[str, Any] = {"figure": None, "animation": None, "book": {}, "claims": {}, "numbers": {}}
        return {key: value for key, value in recorded.items() if (key, value) not in [*absent.items()]}

    @property
    def stated(self) -> Statements:
        """Its claims and numbers. A subclass may have settings of its own under those keys."""
        fields, ours = type(self).model_fields, ResultSettings.model_fields
        inherited = (key for key in Statements._fields if fields[key].annotation == ours[key].annotation)
        return Statements(**{"claims": {}, "numbers": {}} | {key: getattr(self, key) for key in inherited})

    @classmethod
    def of(cls, result: Result) -> Self:
        """The settings that made a result, typed as they were for its analysis."""
        token = RECORDED.set(True)
        try:
            return cls.model_validate(result.settings)
        finally:
            RECORDED.reset(token)
