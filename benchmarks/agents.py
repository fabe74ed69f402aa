"""Stored agents: how soon the first token comes, and what a long thread costs."""

import time
from functools import partial
from statistics import median

from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.threads import add_turn, end_turn
from benchmarks.rig import scratch_home
from tests.support.assistants import Agent, node
from tests.support.serving import Command, Server, environment
from tests.support.standins.models import StandIn, Streamed

ROUNDS = 9
SENTENCE = "Uma mensagem de tamanho comum, com umas poucas dezenas de palavras sobre câmbio. " * 2


def first_token(agent: Agent) -> tuple[float, float]:
    began = time.perf_counter()
    with agent.stream("Oi") as frames:
        times = [time.perf_counter() - began for kind, _ in frames if kind == "token"]
    return times[0], time.perf_counter() - began


def turn_seconds(agent: Agent) -> float:
    began = time.perf_counter()
    agent.invoke("Oi").raise_for_status()
    return time.perf_counter() - began


def main() -> None:
    with scratch_home() as home, StandIn() as vendor:
        env = environment(home, **vendor.environment("openai"))
        with Server(env, "--no-worker") as server, Command(env, "worker"):
            short, long, streaming = (Agent(server, node()) for _ in range(3))
            with open_database(Settings(advisor_home=home)).begin() as connection:
                for agent, messages in ((short, 100), (long, 10_000)):
                    for number in range(messages // 2):
                        add_turn(connection, agent.thread, f"{agent.thread}{number}", SENTENCE)
                        end_turn(connection, f"{agent.thread}{number}", SENTENCE, {})
            pairs = [(turn_seconds(short), turn_seconds(long)) for _ in range(ROUNDS)]
            few, many = map(median, zip(*pairs, strict=True))
            vendor.script([Streamed(["palavra ", partial(time.sleep, 0.05)] * 60)])
            first, whole = map(
                median, zip(*[first_token(streaming) for _ in range(3)], strict=True)
            )
    print(f"first token {first:.2f} s / reply {whole:.2f} s = {first / whole:.2f} (under 0.33)")
    print(f"10,000 messages {many:.3f} s / 100 {few:.3f} s = {many / few:.2f} (at most 2)")


if __name__ == "__main__":
    main()
