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

from glossline.config.root import Config
from glossline.contracts import events
from glossline.contracts.record_replies import ErrorReply
from glossline.entry import operations_api, preview_api, records_api
from glossline.entry.http import Route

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


class _DescribingGenerator(GenerateJsonSchema):
    """Describes each field by its docstring.

    Pydantic's `use_attribute_docstrings` does the same, but parses the source of every model at
    import, which every cold start and every command would pay for.
    """

    def model_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().model_schema(schema)
        model = schema["cls"]
        for name, text in _field_docstrings(model).items():
            key = model.model_fields[name].alias or name
            generated["properties"][key]["description"] = text
        return generated


def _field_docstrings(model: type[BaseModel]) -> dict[str, str]:
    """The string below each field in the source of the model and of its bases, by field name."""
    docstrings = {}
    own_classes = model.__mro__[: model.__mro__.index(BaseModel)]
    for base in reversed(own_classes):
        definition: Any = ast.parse(inspect.getsource(base)).body[0]
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    docstrings[name] = inspect.cleandoc(text)
    return {name: text for name, text in docstrings.items() if name in model.model_fields}


def _document(model: type[BaseModel]) -> dict[str, Any]:
    return {**_DIALECT, **model.model_json_schema(schema_generator=_DescribingGenerator)}


def contracts() -> dict[str, str]:
    """The text of each contract, by file name."""
    documents = {
        "openapi.json": openapi(),
        "glossline.schema.json": _document(Config),
        **{f"events/{model.__name__}.json": _document(model) for model in EVENTS},
    }
    return {
        name: json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        for name, document in documents.items()
    }


def openapi() -> dict[str, Any]:
    models: list[type[BaseModel]] = [ErrorReply, *map(_reply_of, ROUTES.values())]
    models += [
        route.body for route in ROUTES.values() if route.body and issubclass(route.body, BaseModel)
    ]
    _, generated = models_json_schema(
        [(model, "validation") for model in models],
        ref_template=_COMPONENTS + "{model}",
        schema_generator=_DescribingGenerator,
    )
    schemas = generated["$defs"]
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


def _parameters(resource: str, route: Route, schemas: dict[str, Any]) -> list[dict[str, Any]]:
    """A route's path and query parameters. What they refer to is added to `schemas`."""
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)\}", resource)
    ]
    if route.query:
        query = route.query.model_json_schema(
            ref_template=_COMPONENTS + "{model}", schema_generator=_DescribingGenerator
        )
        for name, schema in query.get("$defs", {}).items():
            schemas.setdefault(name, schema)
        for name, schema in query["properties"].items():
            required = name in query.get("required", ())
            parameters.append({"name": name, "in": "query", "required": required, "schema": schema})
    return parameters


def _operation(resource: str, route: Route, schemas: dict[str, Any]) -> dict[str, Any]:
    operation: dict[str, Any] = {
        "operationId": route.function.__name__,
        "summary": inspect.getdoc(route.function),
        "parameters": _parameters(resource, route, schemas),
        "responses": {
            "200": {"description": "Done.", "content": _json(_reply_of(route).__name__)},
            "default": {
                "description": "The error names its cause.",
                "content": _json("ErrorReply"),
            },
        },
    }
    if route.body:
        json_lines = {"application/jsonl": {"schema": {"type": "string"}}}
        content = json_lines if route.body is str else _json(route.body.__name__)
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def _json(model_name: str) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": _COMPONENTS + model_name}}}


if __name__ == "__main__":
    for _name, _text in contracts().items():
        _path = Path(sys.argv[1], _name)
        _path.parent.mkdir(parents=True, exist_ok=True)
        _path.write_text(_text, "utf-8")
