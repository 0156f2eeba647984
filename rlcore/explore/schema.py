"""What a settings model's JSON Schema says about the control of each key."""

import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from rlcore.experiment.learner_entries import Learner
from rlcore.tasks.environment import Environment

Json = dict[str, Any]
SPELT = "[/^]"  # the pattern of a schedule such as 1/N
# The schema says too little of these two, so it marks them.
LEARNER, ENVIRONMENT = "learner", "environment"
_ROLES = {get_args(Learner)[1].func: LEARNER, get_args(Environment)[1].func: ENVIRONMENT}


class _Generator(GenerateJsonSchema):
    def _marked(self, schema: Any, found: Json) -> Json:
        function = schema["function"]["function"]
        role = next((role for known, role in _ROLES.items() if known is function), None)
        return found | {"role": role} if role else found

    def function_plain_schema(self, schema: Any) -> Json:
        return self._marked(schema, super().function_plain_schema(schema))

    def function_before_schema(self, schema: Any) -> Json:
        return self._marked(schema, super().function_before_schema(schema))

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Json:
        """A user's own type gets no control."""
        return {}


@dataclass(frozen=True, eq=False)
class Setting:
    """The values that one key takes."""

    schema: Json
    definitions: Json

    def _of(self, schema: Any) -> "Setting":
        return Setting(schema if isinstance(schema, dict) else {}, self.definitions)

    @cached_property
    def alternatives(self) -> list[Json]:
        """With every union and reference spelt out."""
        if reference := self.schema.get("$ref"):
            return self._of(self.definitions[reference.rpartition("/")[2]]).alternatives
        members = self.schema.get("anyOf") or self.schema.get("oneOf")
        if not members:
            return [self.schema]
        return [one for member in members for one in self._of(member).alternatives]

    def _typed(self, *types: str) -> list[Json]:
        return [one for one in self.alternatives if one.get("type") in types]

    @property
    def role(self) -> str | None:
        return next(
            (one["role"] for one in [self.schema, *self.schema.get("anyOf", [])] if "role" in one), None
        )

    @property
    def description(self) -> str:
        return " ".join(self.schema.get("description", "").replace("`", "").split())

    @property
    def default(self) -> Any:
        return as_read(self.schema.get("default"))

    @property
    def number(self) -> Json | None:
        """The type and bounds of its numbers, if it takes any."""
        return next((one for one in self._typed("number", "integer") if "enum" not in one), None)

    @property
    def item(self) -> "Setting | None":
        """What its lists hold."""
        return next((self._of(one.get("items")) for one in self._typed("array")), None)

    @property
    def words(self) -> list[Any]:
        listed = [as_read(word) for one in self.alternatives for word in one.get("enum", ())]
        return list(dict.fromkeys(listed + ["true", "false"] * bool(self._typed("boolean"))))

    def keys_for(self, value: dict[str, Any]) -> tuple[dict[str, "Setting"], list[str]]:
        """The keys of the kind of mapping that this value is, and those of them that are required."""
        kinds = self._typed("object")
        for kind in kinds:
            known, required = kind.get("properties", {}), kind.get("required", [])
            further = [key for key in value if key not in known]
            named = all(
                one.get("const", value[key]) == value[key] for key, one in known.items() if key in value
            )
            fits = (
                named and value.keys() >= set(required) and (not further or kind.get("additionalProperties"))
            )
            if fits or len(kinds) == 1:
                schemas = known | dict.fromkeys(further, kind.get("additionalProperties"))
                return {key: self._of(one) for key, one in schemas.items()}, [*required, *further]
        return {}, []

    def takes_free_text(self, depth: int = 0) -> bool:
        """Whether some text in it could be a path or a module's name. Unknown types count as such."""
        for one in self.alternatives:
            kind, parts = one.get("type"), [*one.get("properties", {}).values()]
            if "enum" in one or "const" in one or one.get("pattern") == SPELT:
                continue
            if kind == "array":
                parts = one.get("prefixItems") or [one.get("items")]
            elif kind == "object" and one.get("additionalProperties", not parts):
                parts.append(one.get("additionalProperties"))
            if kind in (None, "string") or depth > 8:
                return True
            if any(self._of(part).takes_free_text(depth + 1) for part in parts):
                return True
        return False


def as_read(value: Any) -> Any:
    """As it would be read from a file, where true and false are text."""
    if isinstance(value, dict):
        return {key: as_read(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return list(map(as_read, value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return str(value).lower() if isinstance(value, bool) else value


@lru_cache(maxsize=64)
def setting_of(model: type[BaseModel]) -> Setting:
    with warnings.catch_warnings(action="ignore"):  # of defaults that it cannot write
        schema = model.model_json_schema(schema_generator=_Generator)
    return Setting(schema, schema.get("$defs", {}))
