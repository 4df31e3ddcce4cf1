"""The published contracts, generated from the models. `make generate` writes them to docs/."""

import ast
import inspect
import json
import re
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from glossline import events
from glossline.config.root import Config
from glossline.entry import operations_api, preview_api, records_api
from glossline.entry.http import Route
from glossline.record_replies import ErrorReply

EVENTS: tuple[type[BaseModel], ...] = (
    events.RecordSubmitted,
    events.RecordDeleted,
    events.TranslationRequested,
    events.ExtractionRequested,
    events.TranslationCompleted,
    events.ExtractionCompleted,
    events.TranslationFailed,
    events.ExtractionFailed,
    events.RecordCorrected,
    events.RecordSkipped,
    events.RecordStatusChanged,
    events.RecordRejected,
    events.RecordErased,
)
ROUTES = {**records_api.api.routes, **operations_api.api.routes, **preview_api.api.routes}
_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_COMPONENTS = "#/components/schemas/"
_SIGV4 = {
    "type": "apiKey",
    "name": "Authorization",
    "in": "header",
    "x-amazon-apigateway-authtype": "awsSigv4",
}


class _Described(GenerateJsonSchema):
    """Describes each field by its docstring.

    Pydantic's `use_attribute_docstrings` does the same, but parses the source of every model at
    import, which every cold start and every command would pay for.
    """

    def model_schema(self, schema: Any) -> dict[str, Any]:
        generated, model = super().model_schema(schema), schema["cls"]
        for name, text in _field_docstrings(model).items():
            generated["properties"][model.model_fields[name].alias or name]["description"] = text
        return generated


def _field_docstrings(model: type[BaseModel]) -> dict[str, str]:
    found = {}
    for base in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        definition: Any = ast.parse(inspect.getsource(base)).body[0]
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = inspect.cleandoc(text)
    return {name: text for name, text in found.items() if name in model.model_fields}


def _document(model: type[BaseModel]) -> dict[str, Any]:
    return {**_DIALECT, **model.model_json_schema(schema_generator=_Described)}


def contracts() -> dict[str, str]:
    """The text of each contract, by file name."""
    documents = {
        "openapi.json": openapi(),
        "glossline.schema.json": _document(Config),
        **{f"events/{m.__name__}.json": _document(m) for m in EVENTS},
    }
    return {
        name: json.dumps(d, indent=2, ensure_ascii=False) + "\n" for name, d in documents.items()
    }


def openapi() -> dict[str, Any]:
    models: list[type[BaseModel]] = [ErrorReply, *map(_reply_of, ROUTES.values())]
    models += [r.body for r in ROUTES.values() if r.body and issubclass(r.body, BaseModel)]
    _, found = models_json_schema(
        [(m, "validation") for m in models],
        ref_template=_COMPONENTS + "{model}",
        schema_generator=_Described,
    )
    schemas = found["$defs"]
    # Over HTTP, the path names the record.
    schemas["RecordSubmitted"]["required"] = ["fields"]
    paths: dict[str, Any] = {}
    for (method, resource), route in ROUTES.items():
        paths.setdefault(resource, {})[method.lower()] = _operation(resource, route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Glossline", "version": "1"},
        "security": [{"sigv4": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"sigv4": _SIGV4}},
    }


def _reply_of(route: Route) -> type[BaseModel]:
    reply: type[BaseModel] = get_type_hints(route.function)["return"]
    return reply


def _operation(resource: str, route: Route, schemas: dict[str, Any]) -> dict[str, Any]:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)\}", resource)
    ]
    if route.query:
        query = route.query.model_json_schema(
            ref_template=_COMPONENTS + "{model}", schema_generator=_Described
        )
        schemas.update({f: s for f, s in query.get("$defs", {}).items() if f not in schemas})
        parameters += [
            {
                "name": name,
                "in": "query",
                "required": name in query.get("required", ()),
                "schema": s,
            }
            for name, s in query["properties"].items()
        ]
    operation: dict[str, Any] = {
        "operationId": route.function.__name__,
        "summary": inspect.getdoc(route.function),
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done.", "content": _json(_reply_of(route).__name__)},
            "default": {
                "description": "The error names its cause.",
                "content": _json("ErrorReply"),
            },
        },
    }
    if route.body:
        lines = {"application/jsonl": {"schema": {"type": "string"}}}
        content = lines if route.body is str else _json(route.body.__name__)
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def _json(model_name: str) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": _COMPONENTS + model_name}}}


if __name__ == "__main__":
    for _name, _text in contracts().items():
        (_path := Path(sys.argv[1], _name)).parent.mkdir(parents=True, exist_ok=True)
        _path.write_text(_text, "utf-8")
