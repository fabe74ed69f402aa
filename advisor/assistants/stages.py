"""Checks an assistant's graph, and lays its nodes out in the order that they run."""

from pydantic import ValidationError

from advisor.domain.assistant import Graph, LlmConfig, Node, NodeConfig, Stage
from advisor.domain.run import BUILTIN
from advisor.errors import BadInputError
from advisor.llm.names import VENDORS, resolve
from advisor.settings import Settings
from advisor.validation import bad_fields


def stages_of(graph: Graph, settings: Settings) -> list[Stage]:
    """Raises BadInputError, naming the node or edge at fault."""
    path = _path(graph)
    start = bool(path and path[0].type.endswith("_trigger"))
    stop = len(path) - bool(path and path[-1].type == "end")
    return [_stage(node, settings) for node in path[start:stop]]


def known_model(name: str, settings: Settings) -> str:
    """As in the settings: a bare name must be a vendor's, or one that this server is set to."""
    if name == BUILTIN:
        return name
    configured = {resolve(model)[1]: model for model in settings.language_models}
    return ":".join(resolve(configured.get(name, name)))


def _path(graph: Graph) -> list[Node]:
    nodes = {node.id: node for node in graph.nodes}
    if len(nodes) < len(graph.nodes):
        raise BadInputError("Há dois nós com o mesmo id.")
    following = {edge.source: edge.target for edge in graph.edges}
    for end in (end for edge in graph.edges for end in (edge.source, edge.target)):
        if end not in nodes:
            raise BadInputError(f"Uma aresta (edge) liga o nó “{end}”, que não existe.")
    path = [id for id in nodes if id not in following.values()][:1]
    while path and path[-1] in following and len(path) <= len(nodes):
        path.append(following[path[-1]])
    if len(path) != len(nodes) or len(graph.edges) != max(len(nodes) - 1, 0):
        raise BadInputError(
            "As arestas (edges) devem ligar todos os nós em um só caminho, sem ramos nem ciclos."
        )
    return [nodes[id] for id in path]


def _stage(node: Node, settings: Settings) -> Stage:
    try:
        if node.type not in ("agent", "analysis"):
            raise BadInputError(
                f"O tipo “{node.type}” não cabe aqui. Use agent ou analysis; um …_trigger só "
                "abre o caminho, e end só o fecha."
            )
        config = NodeConfig.model_validate(node.config or {})
        model = _model(config.llm, settings)
        stage = Stage.model_validate(
            {"name": node.name or node.id, "kind": node.type, "model": model, "config": config}
        )
        if config.tools:
            raise BadInputError("tools não é aceito. Para consultar dados, use um nó analysis.")
        if model:
            check_model(stage, model)
    except ValidationError as error:
        found = bad_fields(error.errors())
        raise BadInputError(f"Nó “{node.id}”, em config: {found}.") from error
    except BadInputError as error:
        raise BadInputError(f"Nó “{node.id}”: {error}") from error
    return stage


def check_model(stage: Stage, model: str) -> None:
    if model == BUILTIN:
        if stage.kind == "agent":
            raise BadInputError(
                "Um nó agent precisa de um modelo de linguagem, em llm.model ou em DEFAULT_MODEL."
            )
    elif stage.config.llm.temperature is not None:
        if stage.kind == "analysis":
            raise BadInputError("temperature não se aplica a um nó analysis.")
        if resolve(model)[0] == "anthropic":
            raise BadInputError("Os modelos da Anthropic não aceitam temperature.")


def _model(llm: LlmConfig, settings: Settings) -> str | None:
    provider = (llm.provider or "").lower()
    if provider not in ("", BUILTIN, *VENDORS):
        raise BadInputError(
            f"Provedor desconhecido: “{llm.provider}”. Use {', '.join(VENDORS)} ou {BUILTIN}."
        )
    if provider in VENDORS and not llm.model:
        raise BadInputError("Falta llm.model.")
    if not (name := llm.model or provider):
        return None
    model = known_model(name, settings)
    if provider and model.partition(":")[0] != provider:
        raise BadInputError(f"O modelo “{name}” não é do provedor {provider}.")
    return model
