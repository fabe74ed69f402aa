# One image for the API, the workers and Chroma. See docs/deployment.md.
FROM python:3.11.16-slim-trixie

# For the local sandbox, which stays off without docker/local-sandbox.yml.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap \
    && rm -rf /var/lib/apt/lists/*

# A new volume takes the owner of the folder that it covers.
RUN useradd --uid 10001 --user-group --create-home advisor \
    && install --directory --owner advisor --group advisor /home/advisor/.cache /var/lib/chroma

RUN --mount=type=bind,target=/src --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/advisor \
    && /opt/advisor/bin/pip install --constraint /src/constraints.txt /src

ENV PATH=/opt/advisor/bin:$PATH \
    ADVISOR_HOME=/home/advisor/data \
    SANDBOX=off \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /home/advisor
EXPOSE 8000
CMD ["forex-advisor", "serve", "--no-worker", "--host", "0.0.0.0"]
