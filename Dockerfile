# One image for the server and the worker. It holds no PostgreSQL: see compose.yaml.

FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY requirements/dev.txt ./constraints.txt
COPY src ./src
# The lock file only chooses the versions, which are then the ones that the tests ran on.
RUN python -m venv /opt/community-memory \
    && /opt/community-memory/bin/pip install --no-cache-dir --constraint constraints.txt ".[all]"

FROM python:3.12-slim
RUN useradd --create-home --uid 10001 memory && install -d -o memory /home/memory/.cache
COPY --from=build /opt/community-memory /opt/community-memory
ENV PATH="/opt/community-memory/bin:$PATH"
USER 10001
WORKDIR /home/memory
EXPOSE 8000
ENTRYPOINT ["community-memory"]
CMD ["serve", "--host", "0.0.0.0"]
