# From the repository's root:
#   the image         docker build -f infra/Dockerfile -t citewell .
#   the binary alone  docker build -f infra/Dockerfile --target binary --output target/linux .

# Bookworm's older glibc keeps the binary usable on the virtual machine's Ubuntu too.
FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/build/target \
    cargo build --release --locked && cp target/release/citewell /citewell

FROM scratch AS binary
COPY --from=build /citewell /citewell

FROM debian:trixie-slim
# Debian keeps only the current version of a package, so a pinned one would soon fail to install.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/citewell --shell /usr/sbin/nologin citewell \
    && install -d -o citewell -g citewell -m 0700 /var/lib/citewell /var/cache/citewell
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /citewell /usr/local/bin/citewell

# Mount the configuration here, with listen = "0.0.0.0:3978" and state_dir = "/var/lib/citewell/state".
ENV CITEWELL_CONFIG=/etc/citewell/citewell.toml \
    XDG_CACHE_HOME=/var/cache
USER 10001:10001
WORKDIR /var/lib/citewell
VOLUME ["/var/lib/citewell", "/var/cache/citewell"]
EXPOSE 3978
ENTRYPOINT ["citewell"]
CMD ["serve"]
