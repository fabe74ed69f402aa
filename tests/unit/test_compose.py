"""The rules of the compose file, read as text: no container is started."""

import re
from pathlib import Path

import yaml

from advisor.settings import Settings

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text("utf-8")
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text("utf-8"))["services"]


def holders(variable):
    return {
        name for name, service in SERVICES.items() if variable in service.get("environment", {})
    }


def test_only_the_api_is_published_beyond_loopback():
    public = {
        name
        for name, service in SERVICES.items()
        if "network_mode" in service
        or any(not str(port).startswith("127.0.0.1:") for port in service.get("ports", []))
    }
    assert public == {"api"}


def test_images_are_pinned():
    images = [service["image"] for service in SERVICES.values() if "build" not in service]
    for image in images + re.findall(r"^FROM (\S+)", DOCKERFILE, re.MULTILINE):
        # PostgreSQL's releases have two numbers.
        assert re.match(r"postgres:\d+\.\d+|[\w/-]+:\d+\.\d+\.\d+", image), image


def test_nothing_runs_as_root_or_unconfined():
    ours = re.findall(r"^USER (\w+)", DOCKERFILE, re.MULTILINE)[-1]
    for name, service in SERVICES.items():
        user = str(service.get("user", ours if "build" in service else "root"))
        assert user.partition(":")[0] not in ("root", "0"), name
        assert service["security_opt"] == ["no-new-privileges:true"], name
        assert not service.get("privileged"), name


def test_secrets_have_no_default():
    assert SERVICES["api"]["environment"]["AUTH_SECRET"].startswith("${AUTH_SECRET:?")
    for variable in ("POSTGRES_PASSWORD", "POSTGRES_PWD", "SQL_PASSWORD", "PGPASSWORD"):
        [value] = {SERVICES[name]["environment"][variable] for name in holders(variable)}
        assert value.startswith("${POSTGRES_PASSWORD:?")


def test_secrets_reach_only_the_services_that_use_them():
    assert not any("env_file" in service for service in SERVICES.values())
    assert holders("AUTH_SECRET") == {"api"}
    for key in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "E2B_API_KEY"):
        assert holders(key) == {"worker"}


def test_every_setting_but_the_home_is_passed_on():
    assert [name for name in Settings.model_fields if not holders(name.upper())] == ["advisor_home"]


def test_the_api_and_the_workers_share_no_folder():
    for name in ("api", "worker"):
        assert [volume for volume in SERVICES[name]["volumes"] if ":" in volume] == []
